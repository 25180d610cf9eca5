"""Candidate regions for the evidence."""
