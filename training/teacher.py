"""The teacher: SigLIP 2's image tower, fine-tuned to name line drawings. The network learns its doubts."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from sbsr.methods.semantic.pretrained import SIGLIP
from training.devices import fast_dtype, mixed_precision
from training.models import UNKNOWN
from training.replay import capacity
from training.stream import PAIRS, Record

DEPTH_DECAY = 0.82
"""Each layer learns this much slower than the next, as early layers need the least change."""
WARM_UP = 40
MODEL_SHARE = 0.25
"""Views of models are kept this often, beside every sketch, since sketches are what it has to name."""


class Teacher(nn.Module):
    def __init__(self, categories: int, folder: Path | None = None) -> None:
        """From the model in a folder, or else from Hugging Face."""
        from transformers import SiglipVisionModel

        super().__init__()
        source, revision = (folder, None) if folder else (SIGLIP.name, SIGLIP.revision)
        self.tower = SiglipVisionModel.from_pretrained(source, revision=revision, dtype=torch.float32)
        self.head = nn.Linear(self.tower.config.hidden_size, categories)
        nn.init.zeros_(self.head.weight)

    def forward(self, pictures: Tensor) -> Tensor:
        pixels = (1 - pictures / 127.5).to(self.head.weight.dtype)[:, None].expand(-1, 3, -1, -1)
        pooled = self.tower(pixels, interpolate_pos_encoding=True).pooler_output
        return self.head(functional.layer_norm(pooled, pooled.shape[1:])).float()

    def frozen(self) -> "Teacher":
        return self.eval().requires_grad_(False).to(fast_dtype(self.head.weight.device))

    def fit(self, source: Iterator[Record], steps: int, size: int) -> None:
        """With batches of that size. Each record is used about twice."""
        optimiser, device = self._optimiser(), self.head.weight.device
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda n: min((n + 1) / WARM_UP, 1 - n / steps)
        )
        record = next(source)
        kept = min(capacity(2 * record.pictures.nbytes, device), steps)
        pictures = record.pictures.new_empty((kept, *record.pictures.shape))
        labels = record.facts.new_full(pictures.shape[:2], UNKNOWN)
        shares = torch.where(torch.arange(labels.shape[1], device=device) < 2 * PAIRS, MODEL_SHARE, 1)
        seen = 0
        for step in range(steps):
            while seen * 2 * len(shares) <= step * size:
                pictures[seen % kept], labels[seen % kept] = record.pictures, record.facts[:, 0]
                record, seen = next(source), seen + 1
            # The largest of these keys are a weighted sample without replacement.
            keys = (labels != UNKNOWN) * shares / torch.empty(labels.shape, device=device).exponential_()
            rows = keys.ravel().topk(size).indices
            shown = pictures.flatten(0, 1)[rows]
            shown[::2] = shown[::2].flip(2)
            with mixed_precision(device):
                odds = self(shown)
            functional.cross_entropy(odds, labels.ravel()[rows], ignore_index=UNKNOWN).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    def _optimiser(self) -> torch.optim.Optimizer:
        top = self.tower.config.num_hidden_layers + 1
        by_depth: dict[int, list[Tensor]] = {}
        for name, weight in self.tower.named_parameters():
            layer = name.partition("layers.")[2].partition(".")[0]
            by_depth.setdefault(int(layer) + 1 if layer else 0 if "embeddings" in name else top, []).append(
                weight
            )
        groups = [{"params": p, "lr": 1.2e-4 * DEPTH_DECAY ** (top - depth)} for depth, p in by_depth.items()]
        groups.append({"params": list(self.head.parameters()), "lr": 1e-3})
        return torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
