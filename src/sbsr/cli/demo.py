"""`sbsr demo`"""

import sys
from pathlib import Path

from sbsr.cli.lines import say_hits
from sbsr.cli.options import Option, path
from sbsr.cli.terminal import counted, quoted, say


def configure(option: Option) -> None:
    option("folder", metavar="FOLDER", nargs="?", type=path, default="sbsr-demo", help="default: sbsr-demo")


def run(folder: Path) -> int:
    """Make some models, index them and search with a drawing."""
    from sbsr.demo import run as run_demo

    demo = run_demo(folder, progress=sys.stderr.isatty())
    say(f"Indexed {counted(demo.models, 'generated model')}. The closest to a drawing of a chair:")
    say_hits(demo.hits)
    say(f"See them beside the drawing: {demo.sheet}")
    say(f"Draw your own: sbsr serve {quoted(demo.index)}")
    return 0
