"""Moved to onboard.replay.display."""

from onboard.replay.display import serve_replay

__all__ = ["serve_replay"]
