"""Shapovalova's candidate regions: objectness boxes, clustered by colour."""
