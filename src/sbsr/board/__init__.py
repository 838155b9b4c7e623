"""A drawing board in the air: a state machine, and the sources of hands and commands that drive it."""

from sbsr.board.commands import Command
from sbsr.board.machine import Board, Snapshot, State
from sbsr.board.sources import replay, timed_points
from sbsr.inputs.air.skeleton import Frame
from sbsr.inputs.air.tracking import Joint

__all__ = ["Board", "Command", "Frame", "Joint", "Snapshot", "State", "replay", "timed_points"]
