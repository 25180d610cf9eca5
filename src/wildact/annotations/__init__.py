"""Bouts as people score them: reading, matching to recordings, and writing for correction."""
