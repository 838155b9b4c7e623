"""`sbsr query`"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sbsr.cli.filters import filter_options, filters_of
from sbsr.cli.lines import say_hits
from sbsr.cli.options import Option, index_argument, json_option, path, whole
from sbsr.cli.terminal import say, say_json, warn
from sbsr.cores import usable_cores
from sbsr.errors import Error, MeshError, SketchError, UsageError
from sbsr.inputs.sketches.photograph import Photo
from sbsr.search import Hit, Index
from sbsr.search.queries import Route, read_query

if TYPE_CHECKING:
    from sbsr.gallery.portraits import Pictured


class _Answer(NamedTuple):
    path: Path | None
    query: Pictured | None
    """As it was read, if it is to be pictured."""
    hits: list[Hit]


def configure(option: Option) -> None:
    index_argument(option)
    kinds = "a picture, an SVG, a 3D sketch or a mesh; none is needed with --text"
    # With nargs="*", argparse would refuse queries that follow an option.
    option("queries", metavar="QUERY", nargs="+", default=[], type=path, help=kinds).required = False
    option("--text", help="words of its name, or the kind of thing; alone or with each query")
    option("--photo", action="store_true", help="semantic: the pictures show real objects (default: guess)")
    option("--route", choices=["full", "instant"], help="semantic: with or without the image-text model")
    option("-k", metavar="N", type=whole(1, 10**9), default=10, help="hits for each query (default: 10)")
    filter_options(option)
    option("--sheet", metavar="PICTURE", type=path, help="draw each query beside its hits")
    option("--save-sketch", metavar="PICTURE", type=path, help="save the drawing as it was cleaned")
    json_option(option)


def complaint(options: Namespace) -> str | None:
    return None if options.queries or options.text else "give a QUERY, --text, or both"


def run(
    index: Path,
    queries: list[Path],
    text: str | None,
    photo: bool,
    route: Route | None,
    k: int,
    json: bool,
    sheet: Path | None,
    save_sketch: Path | None,
    **filters: Any,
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
            hits = opened.search(query, k, text=text, route=route, **filters_of(filters, json))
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
    if not len(opened):
        warn(f"{index}: holds no models; add some with 'sbsr index'")
    elif not answers[0].hits:
        filters["group"] = False
        passed = opened.models(order="size", **filters)
        warn(f"{index}: no model " + (f"matches {text!r}" if passed else "passes the filters"))

    if json:
        say_json([{"query": path, "hits": [hit.to_json() for hit in hits]} for path, _, hits in answers])
    else:
        for answer in answers:
            if len(queries) > 1:
                say(f"{answer.path}:")
            say_hits(answer.hits)
            if answer.hits and (sure := answer.hits[0].confidence) is not None and sure < 0.5:
                warn(f"nothing is close to {answer.path or repr(text)}; these are the nearest")
    if sheet or save_sketch:
        from sbsr.gallery import draw_sheet, query_picture, save_picture

        if save_sketch and (drawing := answers[0].query):
            save_picture(query_picture(drawing, opened), save_sketch)
        if sheet:
            rows = [(f"“{text}”" if text or not a.path else a.path.name, a.query, a.hits) for a in answers]
            save_picture(draw_sheet(opened, rows), sheet)
    return int(len(answers) < len(queries))


def _each[T](ask: Callable[[Path | None], T], queries: list[Path]) -> Iterator[T]:
    """The answers in order. Several queries share the cores, and none means the text alone."""
    if len(queries) < 2:
        yield ask(queries[0] if queries else None)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(usable_cores()) as pool:
        yield from pool.map(ask, queries)
