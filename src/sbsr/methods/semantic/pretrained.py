"""The image-text model: finding its files, and loading each tower once in a process."""

import logging
import os
import re
import threading
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import DependencyError

if TYPE_CHECKING:
    from sbsr.methods.semantic.siglip import ImageTower, TextTower

FOLDER_VARIABLE = "SBSR_MODEL"
FILES = WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
PACKAGES = ("torch", "safetensors", "tokenizers", "huggingface_hub")
_loading = threading.RLock()


@cache
def installed() -> bool:
    return all(map(find_spec, PACKAGES))


def require() -> None:
    if not installed():
        raise DependencyError(
            'this needs the image-text model, and so torch; in a clone of sbsr, pip install ".[semantic]"'
        )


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
        with _loading:
            tower = _image_tower(self.folder())
        return tower(pictures)

    def texts(self, texts: list[str]) -> NDArray[np.float32]:
        with _loading:
            tower = _text_tower(self.folder())
        return tower(texts)

    def folder(self) -> Path:
        """Where its files are, after a download if need be. Raises DependencyError."""
        with _loading:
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
def _folder(model: Pretrained, chosen: str | None) -> Path:
    require()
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
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    paths = [try_to_load_from_cache(model.name, file, revision=model.revision) for file in FILES]
    if not all(isinstance(path, str) for path in paths):
        logging.getLogger("sbsr").warning(  # Python shows this unless the program has set logging up.
            "sbsr: downloading %s (about 1.5 GB) from Hugging Face to %s", model.name, constants.HF_HUB_CACHE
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
def _image_tower(folder: Path) -> "ImageTower":
    from sbsr.methods.semantic.siglip import ImageTower

    return ImageTower(folder / WEIGHTS)


@cache
def _text_tower(folder: Path) -> "TextTower":
    from sbsr.methods.semantic.siglip import TextTower

    return TextTower(folder / WEIGHTS, folder / TOKENIZER)
