"""Seeded generators of simulated cohorts. No value in them comes from a patient.

A default seed gives a typical draw: its comparators and planted markers are near their median AUROCs.
"""
