"""The work on one video: tracks, the edits that change them, and the file that keeps them."""
