"""`sbsr serve`"""

import os
import sys
from pathlib import Path

from sbsr.cli.options import Option, path, whole
from sbsr.cli.terminal import say
from sbsr.errors import UsageError
from sbsr.search import Index


def configure(option: Option) -> None:
    option(
        "index",
        metavar="INDEX_OR_FOLDER",
        type=path,
        help="an index, or a folder of models to index and follow",
    )
    option(
        "--port", metavar="N", type=whole(0, 65535), default=8765, help="default: 8765; 0 picks a free one"
    )
    option("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a token")
    option("--kinect", action="store_true", help="let the 3D board use this computer's Kinect v2")


def run(index: Path, port: int, host: str, kinect: bool) -> int:
    """Browse and search an index, or a folder of models, in a browser."""
    from sbsr.board.kinect import Kinect
    from sbsr.pad import serve
    from sbsr.pad.scanning import cached_index

    def announce(address: str) -> None:
        say(f"The sketch pad is at {address} (Ctrl-C stops it)")
        sys.stdout.flush()

    token, camera = os.environ.get("SBSR_TOKEN"), Kinect if kinect else None
    folder = None if _is_index(index) else index
    opened = cached_index(folder) if folder else Index.open(index)
    serve(opened, host=host, port=port, token=token, camera=camera, folder=folder, on_ready=announce)
    return 0


def _is_index(folder: Path) -> bool:
    """Not by its manifest: a damaged index may have none, and a pack of models may have one."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: not a folder; give a folder of models, or an index")
    return any(any(folder.glob(f"{16 * '[0-9a-f]'}.{kind}")) for kind in ("assets", "segment"))
