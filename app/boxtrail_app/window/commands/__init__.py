"""What the user can do to a session. None of it has widgets."""
