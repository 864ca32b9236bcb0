"""The bridge display: one web page, served live by the daemon or from a log."""

from onboard.outputs.display.live import Display

__all__ = ["Display"]
