"""The `boxtrail` command and the window."""
