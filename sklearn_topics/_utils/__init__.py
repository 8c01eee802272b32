"""Checks, threads, progress bars, warnings, extras and saved state."""
