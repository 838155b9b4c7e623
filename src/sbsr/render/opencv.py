"""OpenCV, which a plain install leaves out."""

from importlib import import_module
from types import ModuleType

from sbsr.errors import DependencyError


def opencv(purpose: str) -> ModuleType:
    try:
        return import_module("cv2")
    except ImportError as error:
        raise DependencyError(
            f'{purpose} needs OpenCV ({error}); in a clone of sbsr, pip install ".[research]"'
        ) from error
