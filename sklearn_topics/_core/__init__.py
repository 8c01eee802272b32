"""Corpora, threads, linear algebra, validation and saving."""
