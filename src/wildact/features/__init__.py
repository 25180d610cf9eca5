"""Local features: tables of frame, x, y and vector."""
