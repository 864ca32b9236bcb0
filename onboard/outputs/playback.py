"""Moved to `onboard.replay.playback`."""

from onboard.replay.playback import Playback

__all__ = ["Playback"]
