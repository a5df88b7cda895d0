from functools import cached_property
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from plant.people.models import Certificate, Task, Worker
from plant.people.operations import CERTIFICATE_OPERATIONS, REPORT_POSITION, TASK_OPERATIONS
from plant.people.roster import roster
from plant.people.tables import CERTIFICATES, WORKERS
from shopfloor.core import clock
from shopfloor.core.api.filters import Filters
from shopfloor.core.api.resource import Resource
from shopfloor.core.api.strict import StrictModelSerializer
from shopfloor.core.api.tables import TableResource


class WorkerSerializer(StrictModelSerializer):
    on_shift = serializers.SerializerMethodField(help_text="Their shift is running and they are not absent.")
    qualifications = serializers.SerializerMethodField(help_text="The valid ones.")

    class Meta:
        model = Worker
        fields = [*WORKERS.columns, "on_shift", "qualifications"]

    @cached_property
    def members(self) -> Any:
        return roster()

    def get_on_shift(self, worker: Worker) -> bool:
        return self.members[worker.code].on_duty(clock.now())

    def get_qualifications(self, worker: Worker) -> list[str]:
        return sorted(card.qualification for card in self.members[worker.code].valid_cards(clock.now()))


class WorkerResource(TableResource, table=WORKERS):
    serializer_class = WorkerSerializer
    operations = [REPORT_POSITION]


class CertificateSerializer(StrictModelSerializer):
    class Meta:
        model = Certificate
        fields = ["id", *CERTIFICATES.columns, "suspended_at", "suspended_because", "scan"]


class CertificateResource(TableResource, table=CERTIFICATES):
    serializer_class = CertificateSerializer
    operations = CERTIFICATE_OPERATIONS


class TaskSerializer(StrictModelSerializer):
    incident = serializers.CharField(source="owner")

    class Meta:
        model = Task
        exclude = ["owner", "route"]


class TaskFilters(Filters):
    incident = django_filters.CharFilter("owner")
    mine = django_filters.TypedChoiceFilter(choices=[("true", "true")], method="only_mine")

    class Meta:
        model = Task
        fields = ["worker", "state", "kind"]

    def only_mine(self, tasks: QuerySet[Task], name: str, value: str) -> QuerySet[Task]:
        return tasks.filter(worker__account=self.request.user)


class TaskResource(Resource):
    queryset = Task.objects.all()
    serializer_class = TaskSerializer
    filterset_class = TaskFilters
    operations = TASK_OPERATIONS
