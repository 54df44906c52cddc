"""The sections of the Harmonise page."""
