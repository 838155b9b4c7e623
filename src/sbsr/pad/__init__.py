"""The sketch pad: a page to draw on, and the JSON API behind it."""

from importlib.util import find_spec

from sbsr.errors import DependencyError

if not all(map(find_spec, ("fastapi", "uvicorn", "websockets"))):
    raise DependencyError(
        'the sketch pad needs FastAPI and Uvicorn; in a clone of sbsr, pip install ".[pad]"'
    )

from sbsr.pad.app import create_app
from sbsr.pad.server import serve

__all__ = ["create_app", "serve"]
