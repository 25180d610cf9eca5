"""A renderer for the demo set, which also gives tests exact truth."""
