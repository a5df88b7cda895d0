"""The two searches, compiled by numba. Time is in whole ticks, and an edge of 0 ticks is forbidden."""

import heapq
from typing import Any

import numpy as np
from numba import njit

NEVER = 2**30

Array = np.ndarray[Any, Any]


@njit(cache=True, nogil=True)
def distances(in_offsets: Array, in_edges: Array, sources: Array, ticks: Array, closed: Array, goals: Array) -> Array:
    """Ticks from every node to the nearest goal. A closed node can be left but not entered."""
    table = np.full(len(closed), NEVER, np.int32)
    table[goals] = 0
    heap = [(np.int64(0), np.int64(goal)) for goal in goals]
    heapq.heapify(heap)
    while heap:
        distance, node = heapq.heappop(heap)
        if distance > table[node] or closed[node]:
            continue
        for edge in in_edges[in_offsets[node] : in_offsets[node + 1]]:
            source = sources[edge]
            if ticks[edge] and distance + ticks[edge] < table[source]:
                table[source] = distance + ticks[edge]
                heapq.heappush(heap, (distance + ticks[edge], np.int64(source)))
    return table


@njit(cache=True, nogil=True)
def descend(offsets: Array, targets: Array, ticks: Array, closed: Array, table: Array, node: int) -> Array:
    """The edges of a shortest path from `node`, which must be able to reach the table's goal."""
    edges = np.empty(len(table), np.int32)
    count = 0
    while table[node]:
        for edge in range(offsets[node], offsets[node + 1]):
            target = targets[edge]
            if ticks[edge] and not closed[target] and table[target] + ticks[edge] == table[node]:
                edges[count] = edge
                count += 1
                node = target
                break
    return edges[:count]


@njit(cache=True, nogil=True)
def _safe_intervals(node_count: int, busy: Array, gap: int) -> tuple[Array, Array, Array, Array]:
    """The gaps between reservations: each node's first interval, and each interval's node, opening and closing."""
    first = np.empty(node_count + 1, np.int64)
    nodes = np.empty(node_count + len(busy), np.int64)
    opens, closes = np.empty_like(nodes), np.empty_like(nodes)
    row = count = 0
    for node in range(node_count):
        first[node] = count
        free_from = 0
        while True:
            last = row == len(busy) or busy[row, 0] != node
            free_until = NEVER if last else busy[row, 1] - gap
            if free_from <= free_until and free_from < NEVER:
                nodes[count], opens[count], closes[count] = node, free_from, free_until
                count += 1
            if last:
                break
            free_from = max(free_from, busy[row, 2] + gap)
            row += 1
    first[node_count] = count
    return first, nodes[:count], opens[:count], closes[:count]


@njit(cache=True, nogil=True)
def safe_interval_path(
    offsets: Array,
    targets: Array,
    ticks: Array,
    closed: Array,
    busy: Array,
    gap: int,
    tables: Array,
    dwell: int,
    start: int,
    ready: int,
) -> Array:
    """The quickest way through one goal after another that keeps `gap` ticks clear of every reservation.

    `busy` has sorted rows of (node, from, until). `tables` has one distance table for each stage: the vehicle dwells
    at the goal of each but the last, and at the last it must be able to stay for ever. It holds a node from setting
    out for it until it arrives at the next. Gives rows of (node, tick of setting out, stage); none if no way.
    """
    first, nodes, opens, closes = _safe_intervals(len(closed), busy, gap)
    stages, width = len(tables), len(nodes)
    beyond = np.zeros(stages, np.int64)
    for stage in range(stages - 2, -1, -1):
        beyond[stage] = beyond[stage + 1] + dwell + tables[stage + 1][tables[stage] == 0].min()

    best = np.full(stages * width, NEVER, np.int64)
    parent = np.full(stages * width, -1, np.int64)
    set_out = np.zeros(stages * width, np.int64)
    # Among equal estimates the state that is furthest along comes first, which keeps open floors cheap.
    heap = [(0, 0, 0) for _ in range(0)]
    for interval in range(first[start], first[start + 1]):
        if opens[interval] <= ready <= closes[interval]:
            best[interval] = ready
            heap.append((0, -ready, interval))

    while heap:
        _, minus_time, state = heapq.heappop(heap)
        time = -minus_time
        if time > best[state]:
            continue
        stage, interval = divmod(state, width)
        node = nodes[interval]
        if tables[stage, node] == 0:
            if stage == stages - 1 and closes[interval] == NEVER:
                return _trace_back(state, parent, set_out, nodes)
            done, following = time + dwell, state + width
            if stage < stages - 1 and done <= closes[interval] and done < best[following]:
                best[following], parent[following], set_out[following] = done, state, time
                heapq.heappush(heap, (done + tables[stage + 1, node] + beyond[stage + 1], -done, following))
        for edge in range(offsets[node], offsets[node + 1]):
            target = targets[edge]
            if not ticks[edge] or closed[target] or tables[stage, target] >= NEVER:
                continue
            for window in range(first[target], first[target + 1]):
                leave = max(time, opens[window])
                arrive, following = leave + ticks[edge], stage * width + window
                if arrive > closes[interval]:
                    break
                if arrive <= closes[window] and arrive < best[following]:
                    best[following], parent[following], set_out[following] = arrive, state, leave
                    heapq.heappush(heap, (arrive + tables[stage, target] + beyond[stage], -arrive, following))
    return np.empty((0, 3), np.int64)


@njit(cache=True, nogil=True)
def _trace_back(last: int, parent: Array, set_out: Array, nodes: Array) -> Array:
    count, state = 1, last
    while parent[state] >= 0:
        count, state = count + 1, parent[state]
    path = np.empty((count, 3), np.int64)
    state = last
    for row in range(count - 1, -1, -1):
        path[row, 0], path[row, 1], path[row, 2] = nodes[state % len(nodes)], set_out[state], state // len(nodes)
        state = parent[state]
    return path
