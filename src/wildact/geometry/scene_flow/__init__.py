"""Dense 3D position and velocity from stereo video."""
