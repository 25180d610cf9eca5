"""Whole-clip and latent classifiers."""
