"""`sbsr duplicates`"""

import sys
from collections import Counter
from pathlib import Path

from sbsr.cli.lines import model_line
from sbsr.cli.options import Option, index_argument, json_option, path
from sbsr.cli.terminal import counted, say, say_json, warn
from sbsr.search import Index


def configure(option: Option) -> None:
    index_argument(option)
    option("--sheet", metavar="PICTURE", type=path, help="draw each group side by side, at true scale")
    json_option(option)


def run(index: Path, sheet: Path | None, json: bool) -> int:
    """Group the models that are the same, scaled, mirrored or revised. Nothing is deleted."""
    opened = Index.open(index)
    groups = opened.duplicates(progress=sys.stderr.isatty())
    if json:
        fields = ("id", "path", "member", "kind")
        say_json([[{name: getattr(model, name) for name in fields} for model in group] for group in groups])
    else:
        width = max((len(model.kind_label) for group in groups for model in group), default=0)
        for group in groups:
            for model in group:
                say(f"{model.kind_label:{width}}  {model_line(model)}")
            say()
        kinds = Counter(model.kind for group in groups for model in group[1:])
        tally = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        summary = f"{counted(len(groups), 'group')}: {tally} (in shape; colours are not compared)"
        say(summary if groups else "no duplicates")
    if missing := len(opened.missing()):
        warn(f"left out {counted(missing, 'model whose file is', 'models whose files are')} missing")
    if sheet and groups:
        from sbsr.gallery import draw_duplicates, save_picture
        from sbsr.gallery.duplicates import MAX_GROUPS

        save_picture(draw_duplicates(opened, groups[:MAX_GROUPS]), sheet)
        if len(groups) > MAX_GROUPS:
            warn(f"{sheet}: shows the {MAX_GROUPS:,} largest of {len(groups):,} groups")
    return 0
