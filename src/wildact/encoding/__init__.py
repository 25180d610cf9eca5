"""Codebooks, and sums of local features over a clip or a part of it."""
