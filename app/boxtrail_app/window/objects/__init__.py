"""The list of objects, their labels and attributes, and the close-up."""
