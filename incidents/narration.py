"""An incident in plain words, for a terminal."""

import re
from textwrap import fill

from incidents.models import Incident, Step
from shopfloor.core.site import current_site

WIDTH = 110


def printable(text: str) -> str:
    """Without the control characters by which someone's note could redraw a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def step_line(incident: Incident, step: Step) -> str:
    minutes, seconds = divmod(round((step.at - incident.reported_at).total_seconds()), 60)
    heading = f"{minutes:3d}:{seconds:02d}  {step.agent.replace('_', ' '):<13}"
    return fill(
        printable(step.output.get("said", "")), WIDTH, initial_indent=heading, subsequent_indent=" " * len(heading)
    )


def outcome_lines(incident: Incident) -> list[str]:
    lines = [f"Decision: {incident.decision or 'none yet'}. State: {incident.get_state_display().lower()}."]
    if incident.waiting_for:
        lines[0] += f" It waits for a {incident.get_waiting_for_display().lower()}."
    if incident.state == Incident.State.HELD:
        lines += [f"- {printable(reason)}" for reason in incident.reasons]
    if costs := incident.expected_cost:
        listed = ", ".join(f"{option.replace('_', ' ')} {costs[option]:,}" for option in ("act", "check_first", "wait"))
        lines.append(
            f"Chance that it is real: {incident.p_real:.0%}. Expected cost, {current_site().currency}: {listed}."
        )
    if incident.plan:
        lines.append(f"Governed by: {'; '.join(incident.plan.citations)}.")
    return lines


def as_text(incident: Incident) -> str:
    simulated = " (simulated plant)" if current_site().simulated else ""
    steps = [step_line(incident, step) for step in incident.steps.all()]
    outcome = [fill(line, WIDTH, subsequent_indent="  ") for line in outcome_lines(incident)]
    return "\n".join([f"{incident}, {incident.severity} severity{simulated}", "", *steps, "", *outcome])
