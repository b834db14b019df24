"""The questions around importing and exporting."""
