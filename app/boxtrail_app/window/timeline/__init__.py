"""The lanes and the score plot, which share one frame axis."""
