"""`sbsr index`"""

import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from sbsr.cli.lines import warn_if_outdated
from sbsr.cli.options import Option, index_argument, path
from sbsr.cli.terminal import counted, say, warn
from sbsr.errors import UsageError
from sbsr.methods import DEFAULT_METHOD, METHODS, method_class
from sbsr.search import Index
from sbsr.store.manifest import MANIFEST


def configure(option: Option) -> None:
    index_argument(option)
    option("paths", metavar="PATH", nargs="*", type=path, help="a folder, a mesh, a zip or a 3D sketch")
    option("--method", help=f"{', '.join(METHODS)} or another package's (default: {DEFAULT_METHOD})")
    option("--rebuild", action="store_true", help="describe every model again, with the present recipe")
    option("--scheduler", metavar="ADDRESS", help="index on the Dask cluster at tcp://HOST:PORT")


def run(index: Path, paths: list[Path], method: str | None, rebuild: bool, scheduler: str | None) -> int:
    """Create an index, or bring one up to date with its folders."""
    progress, failed = sys.stderr.isatty(), False
    with ExitStack() as stack:
        executor = None
        if scheduler:
            from sbsr.indexing.cluster import dask_executor

            executor = stack.enter_context(dask_executor(scheduler))
        if (index / MANIFEST).exists():
            opened = Index.open(index)
            existing = opened.info().method
            method = method_class(method).name if method else existing
            rebuild = rebuild or (existing, method) == ("fast", "semantic")
            if method != existing and not rebuild:
                raise UsageError(f"{index}: its method is {existing}; add --rebuild to change it to {method}")
        elif any(path.exists() for path in paths):
            method = method or DEFAULT_METHOD
            opened, rebuild = Index.create(index, method), False
        else:
            absent = paths[0] if paths else index
            raise UsageError(f"{absent}: no such file or folder; give the index first, then the models")
        try:
            report = opened.sync(paths, executor=executor, progress=progress)
            if rebuild:
                rebuilt = opened.upgrade(method, executor=executor, progress=progress)
                for failure in rebuilt.failures:
                    warn(failure)
                say(f"{index}: rebuilt {counted(rebuilt.updated, 'model')} with {method}")
                failed = bool(rebuilt.failures)
        except KeyboardInterrupt:
            warn(f"{index}: holds {counted(len(opened), 'model')} so far; repeat the command to go on")
            raise
    for failure in report.failures:
        warn(failure)
    if rebuild and not paths:
        return int(failed)
    counts = asdict(report) | {"failed": len(report.failures), "failures": 0}
    changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    say(f"{index}: {counted(len(opened), 'model')} ({changes or 'no model files found'})")
    warn_if_outdated(index, opened)
    return int(failed or bool(report.failures) or not changes)
