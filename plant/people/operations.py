from django import forms

from plant.people import certificates, tasks
from plant.people.models import Task
from shopfloor.core.models import User
from shopfloor.core.operations import Choices, Operation, day_input, file_input, text_input


def _outcomes(user: User, task: Task) -> Choices:
    there = task.state == Task.State.ARRIVED
    return {
        "outcome": [(outcome, outcome.label) for outcome in (*(task.results if there else ()), Task.Outcome.NOT_DONE)]
    }


TASK_OPERATIONS = (
    Operation(
        "accept",
        "Accept",
        "people.work",
        tasks.accept,
        offered=lambda task: task.state == Task.State.ASSIGNED,
        offered_to=tasks.may_work,
    ),
    Operation(
        "arrive",
        "I am there",
        "people.work",
        tasks.arrive,
        offered=lambda task: task.state == Task.State.ACCEPTED,
        offered_to=tasks.may_work,
    ),
    Operation(
        "finish",
        "Finish or give up",
        "people.work",
        tasks.finish,
        {"outcome": forms.ChoiceField(choices=Task.Outcome, required=False), "note": text_input("What you found")},
        offered=lambda task: task.state in Task.LIVE,
        offered_to=tasks.may_work,
        choices=_outcomes,
    ),
)

REPORT_POSITION = Operation(
    "position",
    "Report a position",
    "people.work",
    tasks.report_position,
    {"x_m": forms.FloatField(), "y_m": forms.FloatField()},
)

CERTIFICATE_OPERATIONS = (
    Operation(
        "renew",
        "Renew",
        "people.change_certificate",
        certificates.renew,
        {
            "issued_on": day_input("Issued on"),
            "expires_on": day_input("Valid until", required=False),
            "scan": file_input("Its scan (PDF, JPEG or PNG)"),
        },
    ),
    Operation(
        "suspend",
        "Suspend",
        "people.change_certificate",
        certificates.suspend,
        {"reason": text_input("Why", required=True)},
        offered=lambda certificate: not certificate.suspended_at,
    ),
)
