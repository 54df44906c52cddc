"""Compiled loops. They release the GIL, so ordinary threads run them in parallel."""
