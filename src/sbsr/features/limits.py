"""The bounds on numeric settings, which come from users and from stored recipes."""

from sbsr.errors import UsageError


def check_ranges(settings: object, **largest: float) -> None:
    """Each named field must be above 0 and within its bound, and whole if the bound is an int."""
    for name, most in largest.items():
        value, whole = getattr(settings, name), isinstance(most, int)
        if not isinstance(value, int if whole else int | float) or not 0 < value <= most:
            kind = "whole number" if whole else "number"
            raise UsageError(f"{name} is {value!r}; give a {kind} above 0 and up to {most:,}")
