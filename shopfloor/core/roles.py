"""Who may do what. There is no superuser: all authority comes from these roles."""

from fnmatch import fnmatchcase
from functools import cache

from django.db import models


class Role(models.TextChoices):
    SAFETY_OFFICER = "safety_officer", "Safety officer"
    SUPERVISOR = "supervisor"
    PLANNER = "planner"
    MANAGER = "manager"
    TECHNICIAN = "technician"
    AUDITOR = "auditor"
    ADMINISTRATOR = "administrator"


def _edit(*models: str) -> tuple[str, ...]:
    return tuple(model.replace(".", f".{verb}_") for model in models for verb in ("add", "change", "delete"))


_FLOOR_APPS = ("register", "floor", "leases", "people", "fleet", "condition", "lockout", "production", "incidents")
_READ = (*(f"{app}.view_*" for app in _FLOOR_APPS), "core.view_site", "core.view_notice", "core.*_token")
_TAKE_PART = (*_READ, "incidents.report", "people.work", "core.confirm_notice")
_RUN_THE_FLOOR = ("incidents.direct", "incidents.close", "fleet.release")

GRANTS: dict[str, tuple[str, ...]] = {
    Role.SAFETY_OFFICER: (
        *_TAKE_PART,
        *_RUN_THE_FLOOR,
        "incidents.approve",
        "incidents.sign_off",
        "incidents.change_rule",
        "production.release",
        "core.view_entry",
        *_edit("people.certificate", "people.qualification", "register.*substance", "register.zone"),
        *_edit("incidents.clause", "incidents.playbook"),
    ),
    Role.SUPERVISOR: (
        *_TAKE_PART,
        *_RUN_THE_FLOOR,
        "incidents.approve",
        "people.work_for_others",
        "production.release",
        "fleet.add_transportjob",
        *_edit("people.absence", "people.shift"),
    ),
    Role.PLANNER: (
        *_TAKE_PART,
        "fleet.add_transportjob",
        *_edit("register.machine", "register.station", "condition.*", "fleet.agv"),
    ),
    Role.MANAGER: (
        *_TAKE_PART,
        "incidents.approve",
        "incidents.close",
        "core.view_entry",
        *_edit("register.parameter"),
    ),
    Role.TECHNICIAN: _TAKE_PART,
    Role.AUDITOR: (*_READ, "core.view_entry", "core.view_user"),
    Role.ADMINISTRATOR: (
        *_TAKE_PART,
        "core.*",
        "incidents.change_rule",
        *_edit("register.*", "floor.layout", "people.*", "fleet.*", "condition.*"),
        *_edit("incidents.clause", "incidents.playbook"),
    ),
}


@cache
def grants(role: str, permission: str) -> bool:
    return any(fnmatchcase(permission, pattern) for pattern in GRANTS.get(role, ()))
