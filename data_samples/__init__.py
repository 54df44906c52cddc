"""Bundled cohorts, the public catalogue and published signatures."""
