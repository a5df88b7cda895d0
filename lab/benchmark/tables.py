"""Import and export through REST, small and large."""

import time
from collections.abc import Iterator

from lab.benchmark.served import Served


def time_tables(served: Served) -> Iterator[tuple[str, float]]:
    api = served.api("admin")
    for count in (100, 20_000):
        rows = "".join(f"M-{count}-{number:05d},Machine {number},MC10,no\n" for number in range(count))
        started = time.perf_counter()
        api.post(
            "machines/import/", files={"file": f"code,name,station,robot_cell\n{rows}".encode()}
        ).raise_for_status()
        yield f"Import {count:,} machines from CSV", time.perf_counter() - started
    for file_format in ("csv", "xlsx"):
        started = time.perf_counter()
        exported = api.get("machines/export/", params={"format": file_format}).raise_for_status().content
        yield f"Export them as {file_format.upper()}", time.perf_counter() - started
    started = time.perf_counter()
    api.post("machines/import/", files={"file": exported}).raise_for_status()
    yield "Import that XLSX again", time.perf_counter() - started
