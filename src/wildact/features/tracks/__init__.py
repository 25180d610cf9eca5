"""Local features along short point tracks, with the camera's motion removed."""
