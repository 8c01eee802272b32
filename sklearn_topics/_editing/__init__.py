"""Naming, dropping and merging topics."""
