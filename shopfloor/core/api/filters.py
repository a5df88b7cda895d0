from typing import Any

import django_filters
from django.db import models
from django_filters.rest_framework import DjangoFilterBackend, FilterSet


class TruthFilter(django_filters.TypedChoiceFilter):
    """The stock filter takes anything that it cannot read for no filter at all."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        choices = [(word, word) for word in ("true", "false")]
        super().__init__(*args, choices=choices, coerce=lambda word: word == "true", **kwargs)


class Filters(FilterSet):
    FILTER_DEFAULTS = {**FilterSet.FILTER_DEFAULTS, models.BooleanField: {"filter_class": TruthFilter}}


class FilterBackend(DjangoFilterBackend):
    filterset_base = Filters
