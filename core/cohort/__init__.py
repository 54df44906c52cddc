"""Cohorts: reading them, naming their columns' roles, shaping and checking them."""
