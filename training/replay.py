"""A replay buffer on the training device, which worker processes keep filling from the stream."""

import itertools
import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import psutil
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from sbsr.cores import usable_cores
from training.models import UNKNOWN, Source
from training.stream import GROUPS, PAIRS, RIVALS, ROWS, VIEWS, Record, Stream

Teach = Callable[[Tensor], Tensor]
"""From pictures to the log-odds of each category."""
MEMORY = {"cuda": 0.55, "cpu": 0.15}
"""The share of the device's memory that a buffer may fill."""
KIT_ROWS = VIEWS * RIVALS
assert GROUPS[0] == Source.KIT


class Batch(NamedTuple):
    """Rows: indexed views in runs of rivals, a drawing of each, then sketches and doodles."""

    roots: Tensor
    labels: Tensor
    upright: Tensor
    numbers: Tensor
    taught: Tensor
    """The teacher's log-odds, or zeros where it gives none."""
    pairs: int


def records(stream: Stream, first: int, device: torch.device) -> Iterator[Record]:
    """From that seed on and in order, whatever the number of workers. Their arrays are tensors."""
    stream[0]  # Compiles the kernels once, not in every worker.
    loader = DataLoader(
        stream,
        batch_size=None,
        sampler=itertools.count(first),
        num_workers=max(usable_cores() - 1, 1),
        pin_memory=device.type == "cuda",
        worker_init_fn=_start_worker,
        multiprocessing_context="fork" if sys.platform == "linux" else None,  # They then share the material.
    )
    for record in loader:
        yield Record(*(array.to(device, non_blocking=True) for array in record))


def _start_worker(number: int) -> None:
    cv2.setNumThreads(0)
    if hasattr(os, "nice"):
        os.nice(10)  # The device waits for the main process.


def capacity(record_bytes: int, device: torch.device) -> int:
    """How many records a buffer may hold."""
    memory = torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else psutil.virtual_memory().total
    return max(int(MEMORY[device.type] * memory / record_bytes), 1)


class Replay:
    def __init__(self, source: Iterator[Record], most: int, categories: int, teach: Teach | None) -> None:
        self._source, self._teach, self.seen = source, teach, 0
        record = next(source)
        self.device = device = record.roots.device
        size = min(most, capacity(record.roots.nbytes, device))
        self._roots = record.roots.new_empty((size, *record.roots.shape))
        self._facts = record.facts.new_empty((size, *record.facts.shape))
        self._taught = torch.zeros((size, ROWS, categories), dtype=torch.half, device=device)
        self._keep(record)

    def refresh(self) -> None:
        """Take in one record, in place of the oldest."""
        self._keep(next(self._source))

    def _keep(self, record: Record) -> None:
        place = self.seen % len(self._roots)
        self._roots[place], self._facts[place] = record.roots, record.facts
        self.seen += 1
        if self._teach is None:
            return
        odds = self._teach(torch.cat([record.pictures[:KIT_ROWS], record.pictures[2 * PAIRS :]]))
        self._taught[place, 2 * PAIRS :] = odds[KIT_ROWS:]
        # A kit's model is named from all its upright views, as one alone often shows too little.
        labels, upright, _ = record.facts[:KIT_ROWS].T
        weights = ((upright == 1) + 0.1).view(VIEWS, RIVALS, 1)
        pooled = (odds[:KIT_ROWS].view(VIEWS, RIVALS, -1) * weights).sum(0) / weights.sum(0)
        kits = pooled.repeat(VIEWS, 1) * (labels == UNKNOWN)[:, None]
        self._taught[place, :KIT_ROWS] = self._taught[place, PAIRS : PAIRS + KIT_ROWS] = kits

    def batch(self, runs: int, singles: int) -> Batch:
        """That many runs of rivals in pairs, and single drawings."""

        def draw(low: int, high: int, count: int) -> Tensor:
            return torch.randint(low, high, (count,), device=self.device)

        filled = min(self.seen, len(self._roots))
        starts = ROWS * draw(0, filled, runs) + RIVALS * draw(0, PAIRS // RIVALS, runs)
        indexed = (starts[:, None] + torch.arange(RIVALS, device=self.device)).ravel()
        rows = torch.cat(
            [indexed, indexed + PAIRS, ROWS * draw(0, filled, singles) + draw(2 * PAIRS, ROWS, singles)]
        )
        roots, facts, taught = (a.flatten(0, 1)[rows] for a in (self._roots, self._facts, self._taught))
        return Batch(roots, *facts.T, taught.float(), len(indexed))
