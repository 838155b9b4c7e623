"""`sbsr index`"""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sbsr.cli.lines import warn_if_outdated
from sbsr.cli.options import Option, index_argument, path
from sbsr.cli.terminal import counted, say, warn
from sbsr.errors import UsageError
from sbsr.indexing.report import Report
from sbsr.methods import DEFAULT_METHOD, METHODS, Method, build_method, method_class
from sbsr.search import Index
from sbsr.store.codec import same_method
from sbsr.store.manifest import MANIFEST
from sbsr.store.snapshot import latest


def configure(option: Option) -> None:
    index_argument(option)
    option("paths", metavar="PATH", nargs="*", type=path, help="a folder or a file (default: as before)")
    option(
        "--exclude",
        metavar="PATTERN",
        action="append",
        help="leave these out from now on, as .gitignore would",
    )
    option("--method", help=f"{', '.join(METHODS)} or another package's (default: {DEFAULT_METHOD})")
    option("--weights", metavar="FILE", type=path, help="for fast: your own, from `python -m training`")
    option("--rebuild", action="store_true", help="describe every model again, with the present recipe")
    option("--scheduler", metavar="ADDRESS", help="index on the Dask cluster at tcp://HOST:PORT")


def run(
    index: Path,
    paths: list[Path],
    exclude: list[str] | None,
    method: str | None,
    weights: Path | None,
    rebuild: bool,
    scheduler: str | None,
) -> int:
    """Create an index, or bring one up to date with its folders."""
    progress, report, failed = sys.stderr.isatty(), None, False
    own = _with_weights(weights, method) if weights else None
    method = own.name if own else method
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
            if own and not rebuild and not same_method(own, latest(index.resolve(), build_method).method):
                raise UsageError(f"{index}: it has other weights; add --rebuild to change them to {weights}")
        elif any(path.exists() for path in paths):
            method = method or DEFAULT_METHOD
            opened, rebuild = Index.create(index, own or method), False
        else:
            absent = paths[0] if paths else index
            raise UsageError(f"{absent}: no such file or folder; give the index first, then the models")
        try:
            if paths or exclude or not rebuild:
                report = opened.sync(paths or None, exclude=exclude, executor=executor, progress=progress)
            if rebuild:
                rebuilt = opened.upgrade(own or method, executor=executor, progress=progress)
                for failure in rebuilt.failures:
                    warn(failure)
                say(f"{index}: rebuilt {counted(rebuilt.updated, 'model')} with {method}")
                failed = bool(rebuilt.failures)
        except KeyboardInterrupt:
            warn(f"{index}: holds {counted(len(opened), 'model')} so far; repeat the command to go on")
            raise
    if report is None:
        return int(failed)
    changes = _say_report(index, opened, report)
    if not paths and not opened.roots() and (len(opened) or not changes):
        warn(f"{index}: it remembers no folder to look for new files in; give one: `sbsr index INDEX FOLDER`")
    warn_if_outdated(index, opened)
    return int(failed or bool(report.failures) or (bool(paths) and not changes))


def _with_weights(weights: Path, method: str | None) -> Method[Any]:
    from sbsr.methods.fast import Fast

    if method not in (None, Fast.name):
        raise UsageError(f"--weights is for the method fast, not {method}; leave one of them out")
    return Fast.from_file(weights)


def _say_report(index: Path, opened: Index, report: Report) -> bool:
    """Returns whether there was anything to count."""
    for failure in report.failures:
        warn(failure)
    if report.skipped:
        cures = {kind: f" ({cure})" for kind, cure in report.cures.items()}
        warn(
            "skipped " + ", ".join(f"{n:,} {kind}{cures.get(kind, '')}" for kind, n in report.skipped.items())
        )
    counts = {name: getattr(report, name) for name in ("added", "updated", "moved", "removed", "unchanged")}
    counts |= {"skipped": sum(report.skipped.values()), "failed": len(report.failures)}
    changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    say(f"{index}: {counted(len(opened), 'model')} ({changes or 'no model files found'})")
    return bool(changes)
