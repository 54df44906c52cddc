"""Readers: from the bytes of a file to a table of numbers and text."""
