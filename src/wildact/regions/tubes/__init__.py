"""Candidate regions that follow what moves against the background."""
