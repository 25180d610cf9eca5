"""Stereo calibration and scene flow."""
