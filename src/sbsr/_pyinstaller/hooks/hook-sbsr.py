"""What an app needs of sbsr, which imports most of its modules by name when they are first used."""

import re
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_entry_point

import sbsr
from sbsr.methods.registry import ENTRY_POINTS
from sbsr.methods.semantic.pretrained import PACKAGES, installed

NOT_BEHIND_INDEX = {"__main__", "_pyinstaller", "board", "cli", "evaluation", "pad", "research"}
"""PyInstaller finds these by itself in an app that imports them."""

root = Path(sbsr.__file__).parent
names = {file: file.relative_to(root.parent).with_suffix("").parts for file in sorted(root.rglob("*.py"))}
sources = {file: name for file, name in names.items() if name[1] not in NOT_BEHIND_INDEX}
hiddenimports = [".".join(name).removesuffix(".__init__") for name in sources.values()]
datas = collect_data_files("sbsr", includes=["assets/*", "pad/page/*"])
binaries: list[tuple[str, str]] = []

# Other packages' methods.
metadata, modules = collect_entry_point(ENTRY_POINTS)
datas += metadata
hiddenimports += modules

# The decoders of the extras that are installed. Readers name them in calls of `extras.require`.
decoders = {
    name for file in sources for name in re.findall(r'(?<!\.)\brequire\(f?"(\w+)', file.read_text("utf-8"))
}
for decoder in filter(find_spec, sorted(decoders)):
    for collected, more in zip((datas, binaries, hiddenimports), collect_all(decoder), strict=True):
        collected += more

# torch is most of a gigabyte, and of no use without the rest of the extra `semantic`.
excludedimports = [] if installed() else list(PACKAGES)
