from agents import orchestrator
from incidents.models import Incident
from incidents.services.states import reload
from shopfloor.core.queue import job


@job("agents.respond")
def respond(incident: str, round: int) -> None:
    row = reload(incident)
    if (row.state, row.round) == (Incident.State.OPEN, round):
        orchestrator.respond(row)
