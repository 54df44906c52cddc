from .cohorts import open_cohort as open_cohort
