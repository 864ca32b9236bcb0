"""The one reader of track history: tables of AIS positions, NMEA logs and recordings."""

from onboard.shore.history.load import open_history
from onboard.shore.history.store import History, Track, Vessel

__all__ = ["History", "Track", "Vessel", "open_history"]
