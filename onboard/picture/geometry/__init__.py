"""The one geometry: how close, when, which side, and ahead or astern."""
