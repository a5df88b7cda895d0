"""The body of a report."""

from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from incidents.models import Incident
from incidents.safety.kinds import KINDS, SEVERITIES
from incidents.services.reporting import MAX_READINGS, NewReport, report
from shopfloor.core.actors import Actor
from shopfloor.core.api.strict import StrictSerializer, validated
from shopfloor.core.errors import Refusal
from shopfloor.core.fields import NOTE_LENGTH
from shopfloor.core.site import current_site

MAX_QUANTITIES = 50

_NUMBER = {"type": "number"}
_AGED = {"type": "object", "properties": {"age_s": _NUMBER, "value": _NUMBER}, "required": ["age_s", "value"]}


@extend_schema_field({"oneOf": [_NUMBER, {"type": "array", "items": {"oneOf": [_NUMBER, _AGED]}}]})
class SeriesField(serializers.Field):
    def to_internal_value(self, data: Any) -> list[tuple[float, float]]:
        items = data if isinstance(data, list) else [data]
        if not 0 < len(items) <= MAX_READINGS:
            raise serializers.ValidationError(f"Give 1 to {MAX_READINGS} readings.")
        aged = [item if isinstance(item, dict) else {"age_s": 0, "value": item} for item in items]
        for item in aged:
            if item.keys() != {"age_s", "value"} or any(type(part) not in (int, float) for part in item.values()):
                raise serializers.ValidationError("Give a number, a list of numbers or a list of {age_s, value}.")
            if item["age_s"] < 0:
                raise serializers.ValidationError("An age cannot be negative.")
        return sorted(((item["age_s"], item["value"]) for item in aged), key=lambda reading: -reading[0])


def _optional_text(length: int) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, allow_null=True, max_length=length)


class ReportSerializer(StrictSerializer):
    kind = serializers.ChoiceField(list(KINDS), error_messages={"invalid_choice": f"Choose from: {', '.join(KINDS)}."})
    station = _optional_text(64)
    machine = _optional_text(64)
    agv = _optional_text(64)
    severity = serializers.ChoiceField(
        SEVERITIES,
        required=False,
        allow_null=True,
        error_messages={"invalid_choice": f"Choose from: {', '.join(SEVERITIES)}."},
    )
    note = _optional_text(NOTE_LENGTH)
    substance = _optional_text(200)
    occurred_at = serializers.DateTimeField(required=False, allow_null=True)
    readings = serializers.DictField(child=SeriesField(), required=False, allow_null=True)
    simulate = serializers.DictField(required=False, allow_null=True, help_text="Only in a simulated plant.")

    def validate_readings(self, readings: dict[str, Any] | None) -> dict[str, Any] | None:
        if readings and (len(readings) > MAX_QUANTITIES or any(len(name) > 64 for name in readings)):
            raise serializers.ValidationError(f"Give at most {MAX_QUANTITIES} quantities, with names of 64 characters.")
        return readings

    def validate_occurred_at(self, moment: Any) -> Any:
        if moment and moment.year < 2000:
            raise serializers.ValidationError("That is too long ago.")
        return moment


def take_report(actor: Actor, body: Any) -> tuple[Incident, bool]:
    values = {name: value for name, value in validated(ReportSerializer, body).items() if value}
    simulate = values.pop("simulate", None)
    if simulate is None:
        return report(actor, NewReport(**values))
    if not current_site().simulated:
        raise Refusal("Only a simulated plant takes this.", "simulate")
    return import_string(settings.SIMULATED_REPORT)(actor, NewReport(**values), simulate)
