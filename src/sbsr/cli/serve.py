"""`sbsr serve`"""

import os
import sys
from pathlib import Path

from sbsr.cli.options import Option, index_argument, whole
from sbsr.cli.terminal import say
from sbsr.search import Index


def configure(option: Option) -> None:
    index_argument(option)
    option(
        "--port", metavar="N", type=whole(0, 65535), default=8765, help="default: 8765; 0 picks a free one"
    )
    option("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a token")
    option("--kinect", action="store_true", help="let the 3D board use this computer's Kinect v2")


def run(index: Path, port: int, host: str, kinect: bool) -> int:
    """Open the sketch pad: draw in a browser, and see results as you draw."""
    from sbsr.board.kinect import Kinect
    from sbsr.pad import serve

    def announce(address: str) -> None:
        say(f"The sketch pad is at {address} (Ctrl-C stops it)")
        sys.stdout.flush()

    token, camera = os.environ.get("SBSR_TOKEN"), Kinect if kinect else None
    serve(Index.open(index), host=host, port=port, token=token, camera=camera, on_ready=announce)
    return 0
