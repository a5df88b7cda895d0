"""A task's life. Workers, supervisors on their behalf and the simulated crew all go through here."""

from collections.abc import Mapping, Sequence
from typing import Any

from plant.people.models import Task, Worker
from shopfloor.core import clock, queue
from shopfloor.core.actors import Actor
from shopfloor.core.errors import Conflict, Forbidden, Refusal
from shopfloor.core.writes import record, write


def assign(actor: Actor, **details: Any) -> Task:
    with write():
        task = Task.objects.create(**details)
        record(actor, "task.assigned", task.owner, task=task.pk, worker=task.worker_id, place=task.place)
    return task


def accept(actor: Actor, task: Task) -> None:
    with write():
        _step(actor, task, [Task.State.ASSIGNED], state=Task.State.ACCEPTED, accepted_at=clock.now())


def arrive(actor: Actor, task: Task) -> None:
    with write():
        _step(actor, task, [Task.State.ACCEPTED], state=Task.State.ARRIVED, arrived_at=clock.now())
        report_places({task.worker_id: task.place})


def finish(actor: Actor, task: Task, *, outcome: str = "", note: str = "") -> None:
    """A worker may say at any point that they cannot do it; any other outcome needs them to be there."""
    outcome = outcome or Task.Outcome.DONE
    if outcome not in (*task.results, Task.Outcome.NOT_DONE):
        raise Refusal(f"For this task, give one of: {', '.join(task.results)}, not_done.", "outcome")
    with write():
        allowed = list(Task.LIVE) if outcome == Task.Outcome.NOT_DONE else [Task.State.ARRIVED]
        _step(actor, task, allowed, state=Task.State.FINISHED, outcome=outcome, note=note, ended_at=clock.now())
        # Unless a tracker says otherwise, they are taken to go back to their post. After a lockout, the job is there.
        if task.kind != Task.Kind.ISOLATE or outcome == Task.Outcome.NOT_DONE:
            report_places({task.worker_id: ""})
        queue.enqueue("incidents.advance", incident=task.owner, priority=5)


def cancel(actor: Actor, task: Task) -> None:
    with write():
        if Task.objects.filter(pk=task.pk, state__in=Task.LIVE).update(
            state=Task.State.CANCELLED, ended_at=clock.now()
        ):
            record(actor, "task.cancelled", task.owner, task=task.pk, worker=task.worker_id)


def reroute(actor: Actor, task: Task, route: Sequence[str], instruction: str) -> None:
    with write():
        Task.objects.filter(pk=task.pk).update(route=list(route), instruction=instruction)
        record(actor, "task.rerouted", task.owner, task=task.pk, worker=task.worker_id)


def report_places(places: Mapping[str, str]) -> None:
    """Where workers now are. A blank place is their usual post."""
    with write():
        for worker, place in places.items():
            Worker.objects.filter(code=worker).update(place=place, placed_at=clock.now())


def may_work(actor: Actor, task: Task) -> bool:
    return task.worker.account_id == actor.username or actor.has_perm("people.work_for_others")


def _step(actor: Actor, task: Task, allowed: list[Task.State], **changes: Any) -> None:
    if not may_work(actor, task):
        raise Forbidden(f"This task is {task.worker_id}'s.")
    task.refresh_from_db(fields=["state"])
    if task.state not in allowed:
        raise Conflict(f"The task is {task.state}. For that it must be {' or '.join(allowed)}.")
    Task.objects.filter(pk=task.pk).update(**changes)
    details = {"task": task.pk, "worker": task.worker_id, "outcome": changes.get("outcome")}
    record(actor, f"task.{changes['state']}", task.owner, text={"note": changes.get("note", "")}, **details)
