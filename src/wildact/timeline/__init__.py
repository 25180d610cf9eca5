"""Finding bouts in a long recording: from sums by time bin to a timeline, and its tables."""
