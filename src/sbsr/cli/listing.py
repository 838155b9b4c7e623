"""`sbsr list`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbsr.cli.filters import filter_options, filters_of
from sbsr.cli.lines import model_line
from sbsr.cli.options import Option, index_argument, json_option, path, whole
from sbsr.cli.terminal import say, say_json, warn
from sbsr.search import Index

if TYPE_CHECKING:
    from sbsr.search.listing import Order


def configure(option: Option) -> None:
    index_argument(option)
    orders = "name (default), size or date (the largest or newest first), or likeness"
    option(
        "--sort", choices=["name", "size", "date", "likeness"], default="name", metavar="ORDER", help=orders
    )
    option("-k", metavar="N", type=whole(1, 10**9), help="only the first N")
    filter_options(option)
    option("--sheet", metavar="PICTURE", type=path, help="draw the models")
    json_option(option)


def run(index: Path, sort: Order, k: int | None, sheet: Path | None, json: bool, **filters: Any) -> int:
    """Print or draw what is in an index."""
    opened = Index.open(index)
    models = opened.models(order=sort, **filters_of(filters, json))[:k]
    if not models:
        warn(f"{index}: " + ("no model passes the filters" if len(opened) else "holds no models"))
    if json:
        say_json([model.to_json() for model in models])
    else:
        for model in models:
            say(model_line(model))
    if sheet and models:
        from sbsr.gallery import draw_models, save_picture
        from sbsr.gallery.sheet import MAX_MODELS

        save_picture(draw_models(opened, models[:MAX_MODELS]), sheet)
        if len(models) > MAX_MODELS:
            warn(f"{sheet}: shows the first {MAX_MODELS:,} of {len(models):,}; add a filter")
    return 0
