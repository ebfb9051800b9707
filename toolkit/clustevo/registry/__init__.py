"""Finding components by name, and checking what they return."""
