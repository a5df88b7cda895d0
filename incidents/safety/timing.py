from datetime import datetime, timedelta

from incidents.safety.actions import Action, PersonAction, Plan, SendPerson, predecessors
from incidents.safety.facts import Facts
from incidents.safety.kinds import DRIVER


def travel_seconds(facts: Facts, action: Action) -> float:
    route = facts.routes.get(action.key)
    return route.seconds if route and action.key not in facts.done else 0


def work_minutes(facts: Facts, action: Action) -> float:
    if not isinstance(action, PersonAction) or action.key in facts.done:
        return 0
    whole_job = isinstance(action, SendPerson) and action.role != DRIVER.name
    return facts.playbook.job_minutes if whole_job else facts.playbook.check_minutes


def finishes(facts: Facts, plan: Plan) -> dict[str, float]:
    """Seconds from now until each action should end, were the plan released now."""
    ends: dict[str, float] = {}
    for action in sorted(plan, key=lambda action: len(predecessors(plan, action))):
        start = max((ends.get(key, 0) for key in action.after), default=0)
        ends[action.key] = start + travel_seconds(facts, action) + 60 * work_minutes(facts, action)
    return ends


def ends_at(facts: Facts, plan: Plan, action: Action) -> datetime:
    return facts.now + timedelta(seconds=finishes(facts, [*predecessors(plan, action), action])[action.key])
