"""Plotly figures, each with one sentence computed from its data."""
