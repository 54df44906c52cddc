"""The sections of the Validate page."""
