from django.http import HttpResponse

from shopfloor.core.actors import Actor
from shopfloor.core.errors import Refusal
from shopfloor.core.tabular.exchange import Exchange, export_file
from shopfloor.core.tabular.sheets import CONTENT_TYPES


def download(actor: Actor, exchange: Exchange, file_format: str) -> HttpResponse:
    if file_format not in CONTENT_TYPES:
        raise Refusal(f"Choose from: {', '.join(CONTENT_TYPES)}.", "format")
    return HttpResponse(
        export_file(actor, exchange, file_format),
        content_type=CONTENT_TYPES[file_format],
        headers={"Content-Disposition": f'attachment; filename="{exchange.name}.{file_format}"'},
    )
