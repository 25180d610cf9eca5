"""Where in a clip motion is described."""
