"""Filling gaps from files to files: one video, or a whole data set."""
