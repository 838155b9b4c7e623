"""Which segments to rewrite as one. Only neighbours merge, so the models keep their order."""

from collections.abc import Sequence

FANOUT = 8
"""So many small segments at the end are merged, unless one of them outweighs the others together."""
MOST_DEAD = 0.2
"""The share of removed rows beyond which a segment is rewritten without them."""


def plan_merges(live: Sequence[int], rows: Sequence[int], limit: int, fresh: int = 0) -> list[range]:
    """Split the segments into runs, and return the runs that are worth rewriting.

    `live` and `rows` count each segment's models, without and with the removed ones. No run of several
    holds more than `limit`. The last `fresh` segments were written by one finished job, and become one.
    A model is rewritten O(log limit) times however the adds are batched.
    """
    runs: list[range] = []
    start = 0
    for end in range(1, len(live)):
        if sum(live[start : end + 1]) > limit:  # The run is as full as it will ever be.
            runs.append(range(start, end))
            start = end
    tail = next((first for first in range(start, len(live)) if _crowded(live[first:])), len(live))
    tail = min(tail, max(start, len(live) - fresh))
    runs += [range(number, number + 1) for number in range(start, tail)]
    runs.append(range(tail, len(live)))
    return [run for run in runs if len(run) > 1 or any(live[n] < (1 - MOST_DEAD) * rows[n] for n in run)]


def _crowded(sizes: Sequence[int]) -> bool:
    return len(sizes) >= FANOUT and 2 * max(sizes) <= sum(sizes)
