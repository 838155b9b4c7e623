"""The teacher: SigLIP 2's image tower, fine-tuned to name line drawings. The network learns its doubts."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from sbsr.methods.semantic.pretrained import WEIGHTS
from sbsr.methods.semantic.recipe import SemanticRecipe
from sbsr.methods.semantic.siglip import ImageTower
from training.devices import fast_dtype, mixed_precision
from training.models import UNKNOWN
from training.replay import capacity
from training.stream import PAIRS, Record

DEPTH_DECAY = 0.82
"""Each layer learns this much slower than the next, as early layers need the least change."""
WARM_UP = 40
MODEL_SHARE = 0.25
"""Views of models are kept this often, beside every sketch, since sketches are what it has to name."""
PREFIX = "vision_model."


class _Tower(ImageTower):
    """The package's tower over weights that are being learnt. It is made anew for each pass."""

    def __init__(self, file: Path, weights: Mapping[str, Tensor], device: torch.device) -> None:
        self._weights = weights
        super().__init__(file, exact=True, device=str(device))

    def _tensor(self, name: str) -> Tensor:
        return self._weights[name]


class Teacher(nn.Module):
    def __init__(self, categories: int, folder: Path) -> None:
        """From the image-text model in that folder."""
        super().__init__()
        self._file = folder / WEIGHTS
        with safe_open(self._file, "pt") as file:
            self._names = [name.removeprefix(PREFIX) for name in list(file.keys()) if name.startswith(PREFIX)]
            self.weights = nn.ParameterList(file.get_tensor(PREFIX + name).float() for name in self._names)
        self.head = nn.Linear(SemanticRecipe.width, categories)
        nn.init.zeros_(self.head.weight)

    def forward(self, pictures: Tensor) -> Tensor:
        pixels = (1 - pictures / 127.5).to(self.head.weight.dtype)[:, None].expand(-1, 3, -1, -1)
        tower = _Tower(self._file, dict(zip(self._names, self.weights, strict=True)), pixels.device)
        features = tower.features(pixels)
        return self.head(functional.layer_norm(features, features.shape[1:])).float()

    def frozen(self) -> Teacher:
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
        layers = [name.partition("layers.")[2].partition(".")[0] for name in self._names]
        top = len(set(layers))
        by_depth: dict[int, list[Tensor]] = {}
        for name, layer, weight in zip(self._names, layers, self.weights, strict=True):
            depth = int(layer) + 1 if layer else 0 if name.startswith("embeddings") else top
            by_depth.setdefault(depth, []).append(weight)
        groups = [{"params": p, "lr": 1.2e-4 * DEPTH_DECAY ** (top - depth)} for depth, p in by_depth.items()]
        groups.append({"params": list(self.head.parameters()), "lr": 1e-3})
        return torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
