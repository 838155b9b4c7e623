"""Short names for models."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from sbsr.search import Model


def hit_name(model: Model) -> str:
    """The file's name, or the member's and its container's."""
    name = model.path.name if model.path else model.id
    return f"{PurePosixPath(model.member).name} in {name}" if model.member else name


def places(models: Sequence[Model]) -> list[str]:
    """The folder of each. For models of one name, it starts at the first folder that tells them apart."""
    shown = [str(PurePosixPath(model.name).parent).removesuffix(".") for model in models]
    namesakes: dict[str, list[int]] = defaultdict(list)
    for number, model in enumerate(models):
        namesakes[hit_name(model)].append(number)
    for numbers in namesakes.values():
        folders = [_folders(models[number]) for number in numbers]
        if len(set(folders)) > 1:
            levels = list(zip(*folders, strict=False))
            shared = next(
                (n for n, level in enumerate(levels) if len(set(level)) > 1), max(len(levels) - 1, 0)
            )
            for number, own in zip(numbers, folders, strict=True):
                shown[number] = "/".join(own[shared:])
    return shown


def _folders(model: Model) -> tuple[str, ...]:
    inside = PurePosixPath(model.member).parent.parts if model.member else ()
    return (*(model.path.parent.parts if model.path else ()), *inside)
