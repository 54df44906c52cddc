"""Plotly figures of results, shared by pages and reports."""
