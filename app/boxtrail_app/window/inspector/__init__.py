"""The branch inspector, and the comparison of two trackers."""
