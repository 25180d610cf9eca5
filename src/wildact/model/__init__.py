"""A trained experiment: its file, and labelling a clip with it."""
