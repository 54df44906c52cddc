"""The sections of the Pathways page."""
