"""Sheets and class folders, read into a list of clips."""
