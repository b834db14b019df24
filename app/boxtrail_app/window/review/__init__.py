"""Finding the boxes that need a look: the list of doubtful stretches, and the contact sheet."""
