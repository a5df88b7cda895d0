"""What happens in the transaction that stores a report. It only restricts and calls, so nothing may block it."""

from incidents.models import Incident
from incidents.review.case import spill_skill
from incidents.rulebook import rulebook
from incidents.safety.kinds import OFFICER, SUPERVISOR, Fencing
from incidents.trace import Trace
from plant.fleet import services as fleet
from plant.fleet.models import Agv, Hold
from plant.floor.models import Fence
from plant.floor.selectors import covers, current_floor
from plant.floor.services import raise_fence
from plant.people.roster import roster, whereabouts
from plant.people.skills import Skill
from plant.register.selectors import current_register
from shopfloor.core import clock, notices
from shopfloor.core.actors import System
from shopfloor.core.models import Notice

REFLEX = System("reflex")


def react(incident: Incident, why: str) -> None:
    trace, kind, book = Trace(incident), incident.handling, rulebook()
    with trace.timing("reflex", why, input={"kind": incident.kind, "place": incident.place}) as step:
        fence = _fence(incident, book.playbooks[incident.kind].fence_radius_m)
        held, told_to_leave, called = [], [], []
        if kind.holds_agv and incident.agv_id:
            fault = kind.fencing == Fencing.VEHICLES
            cause = Hold.Cause.FAULT if fault else Hold.Cause.INVOLVED
            fleet.hold(REFLEX, incident.agv_id, owner=incident.code, cause=cause, fence=fence if fault else None)
            held.append(incident.agv_id)
        if fence:
            held = sorted({*held, *fleet.hold_those_inside(REFLEX, fence, book.route_limits.margin_m)})
        if fence and fence.hazard:
            told_to_leave = _call_to_leave(incident, fence)
        if kind.never_waits:
            called = _call_for_help(incident)
        lists = {"Held": held, "Told to leave": told_to_leave, "Called": called}
        said = [f"Fenced {incident.place}."] if fence else []
        said += [f"{label}: {', '.join(names)}." for label, names in lists.items() if names]
        step.output = {"said": " ".join(said) or "Nothing to fence.", "fence": fence and fence.pk, "held": held}
    trace.save()


def _fence(incident: Incident, radius_m: float) -> Fence | None:
    kind, place = incident.handling, incident.place
    if kind.fencing == Fencing.NONE or not place:
        return None
    if place == incident.agv_id:
        place = Agv.objects.values_list("node", flat=True).get(code=place)
        # A fence that could be anywhere would stop every vehicle, which is too much for one that is merely not driving.
        if not place and not kind.hazard:
            return None
    skill = kind.first_skill
    if incident.kind == "spill":
        skill = spill_skill(incident, current_register()) or Skill.HAZMAT_TECHNICIAN
    return raise_fence(
        REFLEX, owner=incident.code, place=place or incident.place, radius_m=radius_m, hazard=kind.hazard, skill=skill
    )


def _call_to_leave(incident: Incident, fence: Fence) -> list[str]:
    floor, members, now = current_floor(), roster(), clock.now()
    inside = [
        code
        for code, place in whereabouts().items()
        if covers(floor, fence, place)
        and (members[code].on_duty(now) or place != members[code].post)
        and not members[code].has(fence.skill, now)
    ]
    text = f"Leave the area now. {incident.title}."
    notices.send(REFLEX, Notice.Kind.LEAVE, incident.code, text, workers=inside)
    return inside


def _call_for_help(incident: Incident) -> list[str]:
    now = clock.now()
    aiders = [code for code, member in roster().items() if member.on_duty(now) and member.has(Skill.FIRST_AID, now)]
    text = f"{incident.title}. Go now."
    notices.send(REFLEX, Notice.Kind.HELP, incident.code, text, roles=[SUPERVISOR, OFFICER], workers=aiders)
    return [*aiders, "the supervisor", "the safety officer"]
