"""Looking at a cohort and its markers."""
