"""The sections of the Thresholds page."""
