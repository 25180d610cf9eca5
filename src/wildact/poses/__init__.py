"""Pose tracks, as DeepLabCut and SLEAP save them."""
