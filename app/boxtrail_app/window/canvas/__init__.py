"""The picture, and the boxes on it."""
