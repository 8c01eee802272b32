"""Models and functions that are built around another model."""
