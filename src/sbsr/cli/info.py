"""`sbsr info`"""

from dataclasses import asdict
from pathlib import Path

from sbsr.cli.lines import warn_if_outdated
from sbsr.cli.options import Option, index_argument, json_option
from sbsr.cli.terminal import counted, say_fields, say_json
from sbsr.search import Index


def configure(option: Option) -> None:
    index_argument(option)
    json_option(option)


def run(index: Path, json: bool) -> int:
    """Describe an index, and check every byte of it."""
    from sbsr.features import simd

    opened = Index.open(index)
    opened.verify()
    info, missing = opened.info(), len(opened.missing())
    machine = {"simd": simd.level(), "renderer": _renderer()}
    if json:
        checks = {"capabilities": sorted(info.capabilities), "missing": missing, "verified": True}
        say_json(asdict(info) | checks | machine)
        return 0
    say_fields(
        {
            "index": info.path,
            "models": f"{info.models:,}" + (f" ({missing:,} whose files are missing)" if missing else ""),
            "method": info.method,
            "size": f"{info.bytes / 1e6:,.1f} MB in {counted(info.segments, 'segment')}",
            "format": info.format_version,
            "checksums": "verified",
            "SIMD": machine["simd"],
            "renderer": machine["renderer"],
        }
    )
    warn_if_outdated(index, opened)
    return 0


def _renderer() -> str:
    from sbsr.render.depth import needs_probe, renderer

    if not needs_probe():
        return renderer()
    from sbsr.indexing import workers

    return workers.call(renderer)
