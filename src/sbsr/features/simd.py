"""Which instruction set the kernels use. The best that the processor has is chosen on import."""

from sbsr._native import kernels
from sbsr.errors import UsageError


def level() -> str:
    return kernels.current_level()


def levels() -> list[str]:
    """Those that this processor can run, slowest first."""
    return kernels.levels()


def use(name: str) -> None:
    """Switch the whole process to another level, to test or time it."""
    if name not in levels():
        raise UsageError(f"this processor has no SIMD level {name!r}; choose one of {', '.join(levels())}")
    kernels.use_level(name)
