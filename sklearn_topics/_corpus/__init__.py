"""Documents by words, in memory or on a cluster."""
