from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from shopfloor.core.actors import SHELL
from shopfloor.core.commands import PlantCommand
from shopfloor.core.errors import Refusal
from shopfloor.core.tabular.exchange import EXCHANGES, exchange_named, export_file
from shopfloor.core.tabular.sheets import CONTENT_TYPES


class Command(PlantCommand):
    help = "Write a table in the form that `import` reads. An empty table gives a template."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", help=", ".join(EXCHANGES))
        parser.add_argument("--out", type=Path, help="default: standard output")
        parser.add_argument("--format", choices=list(CONTENT_TYPES), help="default: by the name of --out, else csv")

    def handle(self, *args: Any, kind: str, out: Path | None, **options: Any) -> None:
        file_format = options["format"] or ("xlsx" if out and out.suffix.lower() == ".xlsx" else "csv")
        if file_format != "csv" and not out:
            raise Refusal("Give --out for a workbook.")
        data = export_file(SHELL, exchange_named(kind), file_format)
        if out:
            out.write_bytes(data)
        else:
            self.stdout.write(data.decode(), ending="")
