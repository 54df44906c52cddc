"""The sections of the Cohort page."""
