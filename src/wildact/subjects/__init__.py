"""What lives in the picture of a fixed camera: found, followed and stored."""
