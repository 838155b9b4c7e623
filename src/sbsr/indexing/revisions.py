"""Telling when an index was made by code that has since got better."""

from typing import Any

from sbsr.methods.contract import Method

READING = 2
"""Raise it when files are read, or their subjects found, so much better that a rebuild is worth it."""


def revisions(method: Method[Any]) -> dict[str, int]:
    return {"method": method.revision, "reading": READING}


def why_outdated(stored: dict[str, int], method: Method[Any]) -> str | None:
    """What a rebuild would bring, if anything."""
    gains = {
        "method": f"the method {method.name} has improved",
        "reading": "floors, bases and supports are now told from the model, and more files are read rightly",
    }
    return (
        " and ".join(gains[part] for part, now in revisions(method).items() if stored.get(part, 0) < now)
        or None
    )
