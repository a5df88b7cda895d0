from plant.lockout.models import Permit
from plant.lockout.operations import PERMIT_OPERATIONS
from shopfloor.core.api.resource import Resource, serializer_for


class PermitResource(Resource):
    queryset = Permit.objects.all()
    serializer_class = serializer_for(
        Permit, "id", "owner", "machine", "worker", "state", "opened_at", "verified_at", "released_at"
    )
    filterset_fields = ["owner", "machine", "worker", "state"]
    operations = PERMIT_OPERATIONS
