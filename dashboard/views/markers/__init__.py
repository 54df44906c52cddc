"""The sections of the Markers page."""
