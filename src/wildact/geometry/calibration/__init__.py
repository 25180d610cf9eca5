"""Find a stereo rig from its own footage."""
