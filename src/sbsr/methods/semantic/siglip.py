"""SigLIP's two towers, run from their safetensors file. Only this module imports torch.

Tests hold it to the `transformers` implementation, which takes seconds to import and has no 8-bit path.
"""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

type Layer = Callable[[Tensor], Tensor]
Floats = NDArray[np.float32]
PATCH, HEAD, EPSILON = 16, 64, 1e-6
"""SigLIP's own: a patch's side, an attention head's width, and what its layer norms add to the variance."""
LATE = 0.6
"""From this depth on, the MLPs' hidden values span more than 8 bits can hold."""
CHECK_TOLERANCE = 0.05
"""8 bits lose about a hundredth of a layer's output, and an overflow or a misread argument far more."""


def accelerator() -> str:
    """The GPU that torch would choose, or "cpu". This takes none of the GPU's memory."""
    return str(torch.accelerator.current_accelerator(check_available=True) or "cpu")


def check(device: str) -> None:
    """Raise whatever torch raises if it cannot compute there, or cannot exchange arrays with NumPy."""
    x = torch.tensor(np.ones((1, 2, HEAD), np.float32), device=device)
    _unit(functional.linear(_attend(x, x, x)[0], x[0]))


class _Bytewise:
    """A linear layer in 8 bits, with a scale for each output and for each token.

    No scale is shared by tokens, so an embedding does not depend on what else is in its batch.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        # Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights would overflow.
        top = 127 if _cpu_has("avx512_vnni") or _cpu_has("avx_vnni") else 63
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-12) / top
        codes = (weight / self._scales[:, None]).round_()
        self._packed = torch.ops.onednn.qlinear_prepack(codes.char(), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._offsets = torch.stack([codes.sum(dim=1) * self._scales, bias])

    def __call__(self, x: Tensor) -> Tensor:
        """With x = step * (codes - zero), W x + b = step * W codes - step * zero * W 1 + b."""
        shape, x = x.shape[:-1], x.flatten(0, -2)
        low = x.amin(dim=1, keepdim=True)
        step = (x.amax(dim=1, keepdim=True) - low).clamp_(min=1e-6) / 254
        zero = (-low / step).ceil_()  # GELU's many zeros must stay zeros, or their errors would add up.
        codes = (x * (1 / step)).add_(zero + 0.5).byte()
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            codes,
            1.0,
            0,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        products.mul_(step).addmm_(torch.cat([-zero * step, torch.ones_like(step)], 1), self._offsets)
        return products.unflatten(0, shape)


@cache
def _bytewise_works() -> bool:
    """oneDNN's operators are private to torch, so any release may rename them or change what they mean."""
    rng = np.random.default_rng(0)
    weight, x = (rng.uniform(-1, 1, (rows, 4 * HEAD)).astype(np.float32) for rows in (HEAD, 8))
    weight[0], x[0, 1:] = 1, 1  # The largest sums that there can be.
    expected = x @ weight.T + weight[:, 0]
    try:
        if not _cpu_has("avx2"):
            return False
        found = _Bytewise(torch.tensor(weight), torch.tensor(weight[:, 0]))(torch.tensor(x)).numpy()
        errors = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
        if (errors < CHECK_TOLERANCE).all():
            return True
        cause = "wrong results"
    except Exception as error:
        cause = str(error).partition("\n")[0]
    logging.getLogger("sbsr.semantic").info(
        "torch %s has no usable 8-bit layers (%s); using floats, which are slower", torch.__version__, cause
    )
    return False


class _Tower:
    def __init__(self, file: Path, prefix: str, exact: bool, device: str) -> None:
        self._file, self._prefix = safe_open(file, "pt"), prefix
        self._device = torch.device(device)
        self._bytewise = not exact and self._device.type == "cpu" and _bytewise_works()
        names = self._file.keys()
        depth = sum(name.startswith(prefix) and name.endswith("layer_norm1.bias") for name in names)
        self._blocks = [
            self._block(f"encoder.layers.{number}", number >= LATE * depth) for number in range(depth)
        ]

    def _tensor(self, name: str) -> Tensor:
        tensor: Tensor = self._file.get_tensor(f"{self._prefix}.{name}")
        return tensor.to(self._device, torch.float32)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _linear(self, weight: Tensor, bias: Tensor) -> Layer:
        return _Bytewise(weight, bias) if self._bytewise else self._floating(weight, bias)

    def _floating(self, weight: Tensor, bias: Tensor) -> Layer:
        if self._bytewise and _cpu_has("avx512_bf16"):
            weight, bias = weight.bfloat16(), bias.bfloat16()
        return lambda x: functional.linear(x.to(weight.dtype), weight, bias)

    def _norm(self, name: str) -> Layer:
        gain, shift = self._pair(name)
        return lambda x: functional.layer_norm(x, gain.shape, gain, shift, EPSILON)

    def _block(self, name: str, late: bool) -> Layer:
        weights, biases = zip(*(self._pair(f"{name}.self_attn.{part}_proj") for part in "qkv"), strict=True)
        project = self._linear(torch.cat(weights), torch.cat(biases))
        merge = self._linear(*self._pair(f"{name}.self_attn.out_proj"))
        norm, mlp = self._norm(f"{name}.layer_norm1"), self._mlp(name, "layer_norm2", late)
        return lambda x: mlp(x + merge(_attend(*project(norm(x)).chunk(3, dim=2))))

    def _mlp(self, name: str, norm_name: str, late: bool) -> Layer:
        norm, widen = self._norm(f"{name}.{norm_name}"), self._linear(*self._pair(f"{name}.mlp.fc1"))
        narrow = (self._floating if late else self._linear)(*self._pair(f"{name}.mlp.fc2"))
        # The error function is three times quicker than SigLIP's tanh form, and within 0.0005 of it.
        return lambda x: x + narrow(functional.gelu(widen(norm(x))))

    def _encode(self, x: Tensor) -> Tensor:
        for block in self._blocks:
            x = block(x)
        return x


class ImageTower(_Tower):
    def __init__(self, file: Path, *, exact: bool = False, device: str = "cpu") -> None:
        """`exact` keeps to 32-bit floats, which a GPU or a CPU other than x86 uses anyway."""
        super().__init__(file, "vision_model", exact, device)
        self._patches = self._pair("embeddings.patch_embedding")
        self._grids: dict[int, Tensor] = {}
        weight, bias = (
            self._tensor("head.attention.in_proj_weight"),
            self._tensor("head.attention.in_proj_bias"),
        )
        width = weight.shape[1]
        self._probe = functional.linear(self._tensor("head.probe")[0], weight[:width], bias[:width])
        self._last_norm, self._pool = self._norm("post_layernorm"), self._linear(weight[width:], bias[width:])
        self._merge = self._pair("head.attention.out_proj")
        self._head = self._mlp("head", "layernorm", late=True)

    def _positions(self, side: int) -> Tensor:
        if side not in self._grids:
            table = self._tensor("embeddings.position_embedding.weight")
            grid = table.T.unflatten(1, (round(len(table) ** 0.5), -1))[None]
            self._grids[side] = functional.interpolate(grid, (side, side), mode="bicubic")[0].flatten(1).T
        return self._grids[side]

    @torch.inference_mode()
    def __call__(self, pictures: NDArray[np.uint8]) -> Floats:
        """Unit rows for square RGB pictures (n, side, side, 3)."""
        pixels = torch.tensor(pictures, device=self._device).permute(0, 3, 1, 2) / 127.5 - 1
        return _unit(self.features(pixels))

    def features(self, pixels: Tensor) -> Tensor:
        """For (n, 3, side, side), from -1 to 1."""
        side = pixels.shape[2] // PATCH
        patches = pixels.unflatten(3, (side, -1)).unflatten(2, (side, -1)).permute(0, 2, 4, 1, 3, 5)
        weight, bias = self._patches
        x = functional.linear(patches.flatten(3).flatten(1, 2), weight.flatten(1), bias) + self._positions(
            side
        )
        keys, values = self._pool(self._last_norm(self._encode(x))).chunk(2, dim=2)
        pooled = _attend(self._probe.expand(len(x), 1, -1), keys, values)[:, 0]
        return self._head(functional.linear(pooled, *self._merge))


class TextTower(_Tower):
    def __init__(self, file: Path, tokenizer: Path, *, exact: bool = False, device: str = "cpu") -> None:
        super().__init__(file, "text_model", exact, device)
        self._positions = self._tensor("embeddings.position_embedding.weight")
        self._last_norm, self._head = self._norm("final_layer_norm"), self._pair("head")
        loaded = Tokenizer.from_file(str(tokenizer))
        # An app that also uses `transformers` is held to tokenizers 0, which has no such step.
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> Floats:
        cleaned = [text.lower().encode(errors="replace").decode() for text in texts]  # No lone surrogates.
        # It was trained on text padded with zeros and not masked, and reads its answer off the last position.
        ids = torch.zeros(len(texts), len(self._positions), dtype=torch.long)
        for row, text in zip(ids, cleaned, strict=True):
            *words, end = self._tokenizer.encode(text).ids
            tokens = [*words[: len(row) - 1], end]
            row[: len(tokens)] = torch.tensor(tokens)
        # The table is mapped, and only these of its rows are read.
        table = self._file.get_tensor("text_model.embeddings.token_embedding.weight")
        x = table[ids].to(self._positions) + self._positions
        return _unit(functional.linear(self._last_norm(self._encode(x)[:, -1]), *self._head))


def _cpu_has(feature: str) -> bool:
    return bool(torch.cpu.get_capabilities().get(feature))


def _attend(*parts: Tensor) -> Tensor:
    """Multi-head attention of queries, keys and values, each (batch, tokens, width)."""
    query, key, value = (part.unflatten(2, (-1, HEAD)).transpose(1, 2) for part in parts)
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


def _unit(x: Tensor) -> Floats:
    rows: Floats = functional.normalize(x).cpu().numpy()
    return rows
