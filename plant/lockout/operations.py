from functools import partial

from django import forms

from plant.lockout import permits, steps
from plant.lockout.models import IsolationPoint, Permit
from plant.people.roster import roster
from plant.people.skills import Skill
from plant.register.selectors import current_register
from shopfloor.core import clock
from shopfloor.core.models import User
from shopfloor.core.operations import Choices, Operation, code_input, text_input

_BY_POINT = {"isolate": "how", "release-energy": "stored"}


def _own_worker(user: User) -> str:
    worker = getattr(user, "worker", None)
    return worker.code if worker else ""


def _recordable(user: User) -> list[tuple[str, str]]:
    """Those whose steps this user may record for them."""
    if not user.has_perm("people.work_for_others"):
        return []
    now = clock.now()
    return [(m.code, f"{m.code} {m.name}") for m in roster().values() if not m.account and m.has(Skill.LOCKOUT, now)]


def _is_their_turn(step: str, user: User, permit: Permit) -> bool:
    """Of the steps that the permit allows, those that make sense for this person."""
    if not (worker := _own_worker(user)):
        return user.has_perm("people.work_for_others")
    locks = {lock.worker_id: lock for lock in permit.locks_on}
    mine, others = locks.pop(worker, None), bool(locks)
    wanted = {
        "lock": not mine,
        "release-energy": mine,
        "verify": mine and not permit.protects(worker),
        "hand-over": mine and others,
        "unlock": mine and (others or permit.state == Permit.State.CLEARED),
        "inspect": permit.state == Permit.State.VERIFIED or not mine,
    }
    return bool(wanted.get(step, True))


def _choices(step: str, user: User, permit: Permit) -> Choices:
    others = _recordable(user)
    choices = {"worker": [("", "Myself"), *others] if others and _own_worker(user) else others}
    if step in _BY_POINT:
        points = IsolationPoint.objects.filter(machine=permit.machine_id)
        choices["points"] = [(p.label, f"{p.label} ({p.energy}). {getattr(p, _BY_POINT[step])}") for p in points]
    if step == "hand-over":
        choices["to"] = [(lock.worker_id,) * 2 for lock in permit.locks_on if lock.worker_id != _own_worker(user)]
    return choices


def _operation(name: str, step: steps.Step) -> Operation:
    inputs: dict[str, forms.Field] = {"worker": code_input("Done by, if they have no account", required=False)}
    if name in _BY_POINT:
        inputs |= {"points": forms.MultipleChoiceField(label="Tick each as it is done", required=False)}
        inputs |= {"note": text_input("Note")}
    if name == "hand-over":
        inputs |= {"to": code_input("To"), "note": text_input("What they need to know")}
    return Operation(
        name,
        step.label,
        "people.work",
        partial(steps.take_step, step=name),
        inputs,
        offered=lambda permit: permit.state in step.follows,
        offered_to=partial(_is_their_turn, name),
        choices=partial(_choices, name),
    )


OPEN_PERMIT = Operation(
    "open",
    "Open a lockout permit",
    "people.work",
    permits.open_for_servicing,
    {"machine": code_input("Machine"), "reason": text_input("The work", required=True)},
    choices=lambda user, row: {
        "machine": [(m.code, f"{m.code} {m.name}") for m in current_register().machines.values()]
    },
)
PERMIT_OPERATIONS = (
    *(_operation(name, step) for name, step in steps.STEPS.items()),
    Operation(
        "withdraw",
        "Withdraw",
        "people.work",
        permits.withdraw,
        offered=lambda permit: permit.state == Permit.State.OPEN and not permit.owner,
    ),
)
REMOVE_LOCK = Operation(
    "remove",
    "Remove for an absent owner",
    "lockout.remove_lock",
    steps.remove_for_absent_owner,
    {"efforts": text_input("How you know that they are not on site, and how you tried to reach them", required=True)},
    meaning=steps.REMOVING,
    offered=lambda lock: not lock.removed_at and not roster()[lock.worker_id].on_duty(clock.now()),
)
