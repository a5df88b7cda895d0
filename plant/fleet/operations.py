from plant.fleet import services
from plant.fleet.models import TransportJob
from shopfloor.core.operations import Operation

CANCEL_JOB = Operation(
    "cancel",
    "Cancel the job",
    "fleet.add_transportjob",
    services.cancel_transport,
    offered=lambda job: not job.owner and job.state == TransportJob.State.ASSIGNED,
)
