"""Who may be sent."""

from incidents.safety.actions import Inspect, PersonAction, Plan, SendAgv, SendPerson
from incidents.safety.facts import Facts
from incidents.safety.kinds import DRIVER
from incidents.safety.rules.registry import Findings, Judged, Unknown, checker
from incidents.safety.timing import ends_at


def lacking(judged: Judged, action: PersonAction, skill: str) -> Findings:
    """A skill counts only if it lasts until the job should end."""
    person, name = judged.facts.people[action.worker], skill.replace("_", " ")
    if skill not in person.skills:
        yield f"{action.worker} has no {name} qualification."
    elif not person.has(skill, judged.facts.now):
        yield f"{action.worker}'s {name} qualification has lapsed."
    elif not person.has(skill, ends_at(judged.facts, judged.plan, action)):
        yield f"{action.worker}'s {name} qualification lapses before the job should end."


@checker("on_duty", each=PersonAction, always=True)
def on_duty(judged: Judged, action: PersonAction) -> Findings:
    person = judged.facts.people[action.worker]
    if person.absent:
        yield f"{action.worker} is absent."
    elif not person.on_shift and not person.engaged:
        yield f"{action.worker} is off shift."


@checker("leases", each=PersonAction | SendAgv, always=True)
def leases(judged: Judged, action: PersonAction | SendAgv) -> Findings:
    facts = judged.facts
    if isinstance(action, SendAgv):
        agv = facts.agvs[action.agv]
        claim, untouchable = agv.claim, agv.loaded and "is loaded"
    else:
        person = facts.people[action.worker]
        claim, untouchable = person.claim, person.inside_fence and "is inside a fence"
        if person.holds_lock:
            yield f"{action.worker} has a lock on for other work, and cannot be taken from it."
            return
    if claim and claim.urgency >= facts.case.urgency:
        yield f"{action.resource} is busy with {claim.owner}, which is at least as urgent."
    elif claim and untouchable:
        yield f"{action.resource} {untouchable} for {claim.owner}, and cannot be taken from it."


@checker("qualification", each=SendPerson | Inspect, always=True)
def qualification(judged: Judged, action: SendPerson | Inspect) -> Findings:
    case = judged.facts.case
    if isinstance(action, Inspect):
        skills: tuple[str, ...] = (case.handling.first_skill,)
    else:
        skills = case.roles[action.role].skills if action.role in case.roles else ()
    for skill in filter(None, skills):
        yield from lacking(judged, action, skill)


def _has_driver(facts: Facts, plan: Plan) -> bool:
    return any(isinstance(action, SendPerson) and action.role == DRIVER.name for action in plan)


@checker("driver_evaluation", each=SendPerson, when=_has_driver, unit="days", always=True)
def driver_evaluation(judged: Judged, action: SendPerson) -> Findings:
    if action.role != DRIVER.name:
        return
    evaluated_on = judged.facts.people[action.worker].evaluated_on
    if evaluated_on is None:
        yield Unknown(f"{action.worker} has no driver's evaluation on record.")
    elif (judged.facts.today - evaluated_on).days > judged.limit:
        yield f"{action.worker} was last evaluated as a driver more than {judged.limit:g} days ago."
