"""The topics from which a fit starts."""
