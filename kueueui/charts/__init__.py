"""Plotly figures, built as plain dicts and drawn by static/js/charts.js."""
