"""Runs over a track. The window and the command line drive the same generators."""
