"""The exceptions that sbsr raises. Each message is one line: the file, the cause and the cure."""


class Error(Exception):
    """Base of every error that bad input or a missing prerequisite can cause."""


class MeshError(Error):
    """A mesh is missing, unreadable, empty or past a limit."""


class SketchError(Error):
    """A sketch is missing, unreadable, blank or past a limit."""


class StoreError(Error):
    """An index is missing, damaged, too new, closed or being written by someone else."""


class UsageError(Error, ValueError):
    """An argument makes no sense, or asks for something that this index cannot do."""


class DependencyError(Error):
    """An optional package or a device is missing, or no worker can start. The message says what to do."""
