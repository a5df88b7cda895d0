"""Which agent handed to which, laid out as a diagram: agents down a line, skips to its right and loops to its left."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

ROW, TOP, LEFT, RIGHT, HALF_HEIGHT = 40, 20, 80, 190, 12


@dataclass(frozen=True)
class Box:
    agent: str
    y: int
    visits: int


@dataclass(frozen=True)
class Arrow:
    source: str
    target: str
    times: int
    loops: bool
    path: str


def handoffs(agents: Sequence[str]) -> Counter[tuple[str, str]]:
    return Counter(pairwise(agents))


def diagram(agents: Sequence[str]) -> tuple[list[Box], list[Arrow], int]:
    """The boxes, the arrows and the height that they take."""
    boxes = {agent: Box(agent, TOP + ROW * row, visits) for row, (agent, visits) in enumerate(Counter(agents).items())}
    arrows = [
        Arrow(source, target, times, boxes[target].y <= boxes[source].y, _path(boxes[source].y, boxes[target].y))
        for (source, target), times in handoffs(agents).items()
    ]
    return list(boxes.values()), arrows, ROW * len(boxes)


def _path(start: int, end: int) -> str:
    if end - start == ROW:
        return f"M{(LEFT + RIGHT) // 2} {start + HALF_HEIGHT}V{end - HALF_HEIGHT}"
    bulge = min(95, 24 + abs(end - start) // 4)
    side, out = (RIGHT, RIGHT + bulge) if end > start else (LEFT, LEFT - bulge)
    start, end = (start + 6, end - 6) if start == end else (start, end)
    return f"M{side} {start}C{out} {start} {out} {end} {side} {end}"
