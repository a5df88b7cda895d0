from datetime import UTC, datetime
from typing import Any

import django_filters
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django_filters.rest_framework import DjangoFilterBackend, FilterSet


class TruthFilter(django_filters.TypedChoiceFilter):
    """The stock filter takes anything that it cannot read for no filter at all."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        choices = [(word, word) for word in ("true", "false")]
        super().__init__(*args, choices=choices, coerce=lambda word: word == "true", **kwargs)


class MomentFilter(django_filters.IsoDateTimeFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        first, last = (datetime(year, 1, 1, tzinfo=UTC) for year in (1900, 9000))
        super().__init__(*args, validators=[MinValueValidator(first), MaxValueValidator(last)], **kwargs)


class Filters(FilterSet):
    FILTER_DEFAULTS = {
        **FilterSet.FILTER_DEFAULTS,
        models.BooleanField: {"filter_class": TruthFilter},
        models.DateTimeField: {"filter_class": MomentFilter},
    }


class FilterBackend(DjangoFilterBackend):
    filterset_base = Filters
