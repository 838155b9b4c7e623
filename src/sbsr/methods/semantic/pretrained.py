"""The image-text model: finding its files, choosing its device, and loading each tower once.

On the CPU each worker process has a copy, and threads use it together. On a GPU only the host has one, and
threads take turns: two at once can abort the process on Apple's MPS.
"""

import logging
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import DependencyError, UsageError
from sbsr.host import call_in_host
from sbsr.methods.extensions import RouteError

if TYPE_CHECKING:
    from sbsr.methods.semantic.siglip import ImageTower, TextTower

FOLDER_VARIABLE, DEVICE_VARIABLE = "SBSR_MODEL", "SBSR_DEVICE"
FILES = WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
PACKAGES = ("torch", "safetensors", "tokenizers", "huggingface_hub")
INSTALL = 'in a clone of sbsr, pip install ".[semantic]"'

log = logging.getLogger("sbsr.semantic")
_locks: dict[tuple[int, str], threading.RLock] = {}
_broken: list[str] = []
"""Why the packages do not work, once that has been found."""


def installed() -> bool:
    """Whether the packages are there and not known to be broken. It imports none, as that takes seconds."""
    return _found() and not _broken


def require() -> None:
    if _broken:
        raise DependencyError(_broken[0])
    if not _found():
        raise DependencyError(f"this needs the image-text model, and so torch; {INSTALL}")


@dataclass(frozen=True)
class Pretrained:
    """A SigLIP model. An index records these fields, and answers with no other weights."""

    name: str
    """On Hugging Face, or the absolute path of a folder."""
    revision: str
    fingerprint: str
    """Of its weights, by which a copy in a folder is recognised."""

    def __post_init__(self) -> None:
        named = Path(self.name).is_absolute() or re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self.name)
        if not named or not re.fullmatch("[0-9a-f]{40} [0-9a-f]{16}", f"{self.revision} {self.fingerprint}"):
            raise ValueError(f"{self} names no model")

    def images(self, pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        return _embed(self, _image_tower, pictures)

    def texts(self, texts: list[str]) -> NDArray[np.float32]:
        return _embed(self, _text_tower, texts)

    def folder(self) -> Path:
        """Where its files are, after a download if need be. Raises DependencyError."""
        with _lock("files"):
            return _folder(self, os.environ.get(FOLDER_VARIABLE))


SIGLIP = Pretrained(
    "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", "d2d1811232bde2ce"
)


def fingerprint(folder: Path) -> str:
    """A hash of one small tensor of each tower, which any further training would change."""
    from safetensors import safe_open
    from xxhash import xxh3_64_hexdigest

    with safe_open(folder / WEIGHTS, "numpy") as file:
        names = "vision_model.post_layernorm.bias", "text_model.head.bias"
        return xxh3_64_hexdigest(b"".join(file.get_tensor(name).tobytes() for name in names))


@cache
def _found() -> bool:
    """A bare folder of the same name has a spec too, but no origin."""
    return all(spec and spec.origin for spec in map(find_spec, PACKAGES))


def _lock(name: str) -> threading.RLock:
    """By process, since the child of a fork has none of the threads that held its parent's."""
    return _locks.setdefault((os.getpid(), name), threading.RLock())


@contextmanager
def _trying_packages() -> Iterator[None]:
    """Take any failure for that of the installation: a missing library, or a torch that is too old."""
    if _broken:  # Another thread found it out after this one had chosen its route.
        raise RouteError(_broken[0])
    require()
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        problem = f"the image-text model cannot run ({_first_line(error)})"
        log.warning("%s, so searches take the instant route", problem)
        _broken.append(f"{problem}; {INSTALL}")
        raise RouteError(_broken[0]) from error


def _first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".strip().partition("\n")[0]


def _embed(model: Pretrained, tower: Callable[[Path, str], Any], inputs: object) -> NDArray[np.float32]:
    if _wanted_device() == "cpu":
        return _embed_here(model, tower, inputs)
    return call_in_host(_embed_here, model, tower, inputs)


def _embed_here(model: Pretrained, tower: Callable[[Path, str], Any], inputs: object) -> NDArray[np.float32]:
    folder = model.folder()
    with _lock("device"):
        device = _device()
        loaded = tower(folder, device)
    with nullcontext() if device == "cpu" else _lock("device"):
        return loaded(inputs)


def _chosen_device() -> str | None:
    chosen = os.environ.get(DEVICE_VARIABLE, "").strip().lower()
    return None if chosen in ("", "auto") else chosen


def _wanted_device() -> str:
    """Without trying it, which would take some of a GPU's memory for this process."""
    return _chosen_device() or _accelerator()


@cache
def _accelerator() -> str:
    with _trying_packages():
        from sbsr.methods.semantic import siglip

        return siglip.accelerator()


def _device() -> str:
    """One on which torch has been seen to compute."""
    with _lock("device"):
        return _tried(_wanted_device(), chosen=bool(_chosen_device()))


@cache
def _tried(device: str, chosen: bool) -> str:
    with _trying_packages():
        from sbsr.methods.semantic import siglip

        siglip.check("cpu")
    try:
        siglip.check(device)
    except Exception as error:
        problem = f"torch cannot use the device {device!r} ({_first_line(error)})"
        if chosen:
            raise UsageError(f"{problem}; set {DEVICE_VARIABLE} to auto, cpu, cuda, cuda:1 or mps") from error
        log.warning("%s; using the CPU", problem)
        return "cpu"
    return device


@cache
def _folder(model: Pretrained, chosen: str | None) -> Path:
    with _trying_packages():
        from safetensors import SafetensorError

    folder = Path(chosen or model.name) if chosen or Path(model.name).is_absolute() else _download(model)
    cure = f"put {' and '.join(FILES)} of {SIGLIP.name} at revision {model.revision} there"
    try:
        (folder / TOKENIZER).stat()
        found = fingerprint(folder)
    except (OSError, SafetensorError, TypeError) as error:
        raise DependencyError(f"{folder}: cannot read the image-text model ({error}); {cure}") from error
    if found != model.fingerprint:
        raise DependencyError(f"{folder}: these are not the weights that the index is made for; {cure}")
    return folder


def _download(model: Pretrained) -> Path:
    with _trying_packages():
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    paths = [try_to_load_from_cache(model.name, file, revision=model.revision) for file in FILES]
    if not all(isinstance(path, str) for path in paths):
        _device()  # The download is of no use unless torch works.
        # Python shows a warning unless the program has set logging up.
        log.warning(
            "downloading %s (about 1.5 GB) from Hugging Face to %s", model.name, constants.HF_HUB_CACHE
        )
        try:
            paths = [hf_hub_download(model.name, file, revision=model.revision) for file in FILES]
        except Exception as error:  # Its own types, its HTTP client's and the disk's.
            cause = str(error).partition("\n")[0]
            raise DependencyError(
                f"{model.name}: the download failed ({cause}); try again, or set {FOLDER_VARIABLE}"
                f" to a folder with its {' and '.join(FILES)}"
            ) from error
    return Path(str(paths[0])).parent


@cache
def _image_tower(folder: Path, device: str) -> ImageTower:
    from sbsr.methods.semantic.siglip import ImageTower

    return ImageTower(folder / WEIGHTS, device=device)


@cache
def _text_tower(folder: Path, device: str) -> TextTower:
    from sbsr.methods.semantic.siglip import TextTower

    return TextTower(folder / WEIGHTS, folder / TOKENIZER, device=device)
