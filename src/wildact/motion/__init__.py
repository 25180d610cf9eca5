"""Optical flow, and the part of it that the camera explains."""
