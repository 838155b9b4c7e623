"""What each command does. A docstring here is its help; what only one command needs, it imports itself."""

from __future__ import annotations

import math
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, astuple
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from sbsr.cli.terminal import counted, say, say_fields, say_json, warn
from sbsr.cores import usable_cores
from sbsr.errors import Error, MeshError, SketchError, UsageError
from sbsr.inputs.sketches.photograph import Photo
from sbsr.methods import DEFAULT_METHOD
from sbsr.methods.contract import Route
from sbsr.search import Hit, Index
from sbsr.search.queries import read_query
from sbsr.store.manifest import MANIFEST

if TYPE_CHECKING:
    from sbsr.evaluation import Evaluation
    from sbsr.gallery.portraits import Pictured

T = TypeVar("T")


class _Answer(NamedTuple):
    path: Path | None
    query: Pictured | None
    """As it was read, if it is to be pictured."""
    hits: list[Hit]


def run_demo(folder: Path) -> int:
    """Make some models, index them and search with a drawing."""
    from sbsr.demo import run

    demo = run(folder, progress=sys.stderr.isatty())
    say(f"Indexed {counted(demo.models, 'generated model')}. The closest to a drawing of a chair:")
    _say_hits(demo.hits)
    say(f"See them beside the drawing: {demo.sheet}")
    say(f"Draw your own: sbsr serve {shlex.quote(demo.index.as_posix())}")
    return 0


def run_index(index: Path, paths: list[Path], method: str | None, scheduler: str | None) -> int:
    """Create an index, or bring one up to date with its folders."""
    with ExitStack() as stack:
        executor = None
        if scheduler:
            from sbsr.indexing.cluster import dask_executor

            executor = stack.enter_context(dask_executor(scheduler))
        if (index / MANIFEST).exists():
            opened = Index.open(index)
            existing = opened.info().method
            if (existing, method) == ("fast", "semantic"):
                opened.sync(paths, executor=executor)  # Drops the models whose files have gone.
                opened.upgrade(executor=executor, progress=sys.stderr.isatty())
            elif method not in (None, existing):
                raise UsageError(f"{index}: its method is {existing}; name a new index to use {method}")
        elif any(path.exists() for path in paths):
            opened = Index.create(index, method or DEFAULT_METHOD)
        else:
            raise UsageError(f"{paths[0]}: no such file or folder; give the index first, then the models")
        try:
            report = opened.sync(paths, executor=executor, progress=sys.stderr.isatty())
        except KeyboardInterrupt:
            warn(f"{index}: holds {counted(len(opened), 'model')} so far; repeat the command to go on")
            raise
    for failure in report.failures:
        warn(failure)
    counts = asdict(report) | {"failed": len(report.failures), "failures": 0}
    changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    say(f"{index}: {counted(len(opened), 'model')} ({changes or 'no model files found'})")
    return int(bool(report.failures) or not changes)


def run_query(
    index: Path,
    queries: list[Path],
    text: str | None,
    photo: bool,
    route: Route | None,
    k: int,
    folder: Path | None,
    json: bool,
    sheet: Path | None,
    save_sketch: Path | None,
) -> int:
    """Find the models most like a sketch, a mesh, a photo or some words."""
    for picture in filter(None, (sheet, save_sketch)):
        if picture.resolve() in map(Path.resolve, queries):
            raise UsageError(f"{picture}: this would overwrite a query; name another file")
    if save_sketch and len(queries) != 1:
        raise UsageError(f"{save_sketch}: can hold one drawing; give one query, or use --sheet")
    opened = Index.open(index)
    read = Photo.from_file if photo else partial(read_query, as_photo=partial(opened.as_photo, route=route))

    def ask(path: Path | None) -> _Answer | Error:
        try:
            query = path and read(path)
            hits = opened.search(query, k, text=text, route=route, folder=folder)
        except (MeshError, SketchError) as error:
            return error
        return _Answer(path, query if sheet or save_sketch else None, hits)

    answers = []
    for answer in _each(ask, queries):
        if isinstance(answer, Error):
            warn(answer)
        else:
            answers.append(answer)
    if not answers:
        return 1
    if not route and any(hit.route == "instant" for hit in answers[0].hits):
        warn('answered by the instant route; for the full one, in a clone of sbsr, pip install ".[semantic]"')
    if not answers[0].hits:
        warn(f"{index}: holds no models" + (f" under {folder}" if folder else "; add some with 'sbsr index'"))

    if json:
        say_json([{"query": path, "hits": list(map(asdict, hits))} for path, _, hits in answers])
    else:
        for path, _, hits in answers:
            if len(queries) > 1:
                say(f"{path}:")
            _say_hits(hits)
    if sheet or save_sketch:
        from sbsr.gallery import draw_sheet, query_picture, save_picture

        if save_sketch and (drawing := answers[0].query):
            save_picture(query_picture(drawing), save_sketch)
        if sheet:
            rows = [(a.path.name if a.path and not text else f"“{text}”", a.query, a.hits) for a in answers]
            save_picture(draw_sheet(opened, rows), sheet)
    return int(len(answers) < len(queries))


def run_eval(
    index: Path, queries: Path, classes: Path | None, per_class: bool, json: bool, plot: Path | None
) -> int:
    """Score an index on queries of known classes."""
    from sbsr.evaluation import RECALLS, evaluate, plot_precision_recall

    opened = Index.open(index)
    result = evaluate(opened, queries, classes, progress=sys.stderr.isatty())
    for failure in result.failures:
        warn(failure)
    for names, what in (
        (result.unmatched, "queries not scored, since no other model has their class"),
        (result.unclassified, "indexed models not ranked, since they have no class"),
        (result.absent, f"models of {classes} not in the index"),
    ):
        if names:
            warn(f"{what}: {len(names):,} ({', '.join(names[:4])}{', ...' * (len(names) > 4)})")
    if json:
        precision = [None if math.isnan(value) else value for value in result.precision]
        say_json(asdict(result) | {"precision": precision, "recall": RECALLS.tolist()})
    else:
        _say_scores(result, per_class)
    if plot:
        plot_precision_recall({f"{index.name} ({opened.info().method})": result.precision}, plot)
    return int(bool(result.failures))


def run_info(index: Path, json: bool) -> int:
    """Describe an index, and check every byte of it."""
    from sbsr.features import simd

    opened = Index.open(index)
    opened.verify()
    info = opened.info()
    if json:
        say_json(asdict(info) | {"verified": True, "simd": simd.level()})
    else:
        say_fields(
            {
                "index": info.path,
                "models": f"{info.models:,}",
                "method": info.method,
                "size": f"{info.bytes / 1e6:,.1f} MB in {counted(info.segments, 'segment')}",
                "format": info.format_version,
                "checksums": "verified",
                "SIMD": simd.level(),
            }
        )
    return 0


def run_serve(index: Path, port: int, host: str, kinect: bool) -> int:
    """Open the sketch pad: draw in a browser, and see results as you draw."""
    from sbsr.board.kinect import Kinect
    from sbsr.pad import serve

    def announce(address: str) -> None:
        say(f"The sketch pad is at {address} (Ctrl-C stops it)")
        sys.stdout.flush()

    token, camera = os.environ.get("SBSR_TOKEN"), Kinect if kinect else None
    serve(Index.open(index), host=host, port=port, token=token, camera=camera, on_ready=announce)
    return 0


def _each(ask: Callable[[Path | None], T], queries: list[Path]) -> Iterator[T]:
    """The answers in order. Several queries share the cores, and none means the text alone."""
    if len(queries) < 2:
        yield ask(queries[0] if queries else None)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(usable_cores()) as pool:
        yield from pool.map(ask, queries)


def _say_hits(hits: list[Hit]) -> None:
    for rank, hit in enumerate(hits, 1):
        member = f"  [{hit.member}]" if hit.member else ""
        say(f"{rank:3}  {hit.score:6.3f}  {hit.path or hit.id}{member}")


def _say_scores(result: Evaluation, per_class: bool) -> None:
    rows = [(name, row.queries, row.scores) for name, row in result.classes.items() if per_class]
    rows += [
        ("mean of classes", result.queries, result.macro),
        ("all queries", result.queries, result.scores),
    ]
    width = max(len(name) for name, _, _ in rows)
    left_out = len(result.unmatched) + len(result.failures)
    say(
        f"{counted(result.queries, 'query', 'queries')} in {counted(len(result.classes), 'class', 'classes')}"
        f" against {counted(result.models, 'model')}" + (f"; {left_out:,} left out" if left_out else "")
    )
    say(f"{'':{width}}  queries" + "".join(f"{name:>7}" for name in ("NN", "FT", "ST", "E", "DCG", "mAP")))
    for name, queries, scores in rows:
        say(f"{name:{width}}  {queries:7}" + "".join(f"{value:7.3f}" for value in astuple(scores)))
