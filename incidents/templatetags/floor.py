from typing import Any

from django import template

from incidents.console.picture import picture
from plant.floor.drawing import current_drawing

register = template.Library()
register.simple_tag(current_drawing, name="floor_drawing")


@register.simple_tag
def floor_picture() -> dict[str, Any]:
    return picture()
