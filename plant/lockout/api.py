from plant.lockout import operations
from plant.lockout.models import Lock, Permit, PermitStep
from shopfloor.core.api.resource import Resource, serializer_for

LockSerializer = serializer_for(
    Lock, "id", "permit", "worker", "owner", "hung_at", "verified_at", "removed_at", "removed_by", "removal"
)
StepSerializer = serializer_for(PermitStep, "step", "worker", "recorded_by", "at", "points", "note")


class PermitResource(Resource):
    queryset = Permit.objects.prefetch_related("locks", "steps")
    serializer_class = serializer_for(
        Permit,
        *("id", "owner", "machine", "reason", "state", "opened_at", "expires_at", "ended_at"),
        locks=LockSerializer(many=True),
        steps=StepSerializer(many=True),
    )
    filterset_fields = ["owner", "machine", "state"]
    creation = operations.OPEN_PERMIT
    operations = operations.PERMIT_OPERATIONS


class LockResource(Resource):
    queryset = Lock.objects.all()
    serializer_class = LockSerializer
    filterset_fields = ["permit", "worker", "owner"]
    operations = [operations.REMOVE_LOCK]
