from django import forms

from plant.people import tasks
from plant.people.models import Task
from shopfloor.core.operations import Operation, text_input

TASK_OPERATIONS = (
    Operation("accept", "Accept", "people.work", tasks.accept, offered=lambda task: task.state == Task.State.ASSIGNED),
    Operation("arrive", "Arrived", "people.work", tasks.arrive, offered=lambda task: task.state == Task.State.ACCEPTED),
    Operation(
        "finish",
        "Finish",
        "people.work",
        tasks.finish,
        {"outcome": forms.ChoiceField(choices=Task.Outcome, required=False), "note": text_input("What you found")},
        offered=lambda task: task.state in Task.LIVE,
    ),
)
