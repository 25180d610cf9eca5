"""What to compute, what is up to date, and how the rest is cut into jobs."""
