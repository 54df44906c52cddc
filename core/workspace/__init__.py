"""The workspace file: a zip of JSON and NumPy arrays. Opening one runs no code."""
