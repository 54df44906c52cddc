"""Judging scores against outcomes."""
