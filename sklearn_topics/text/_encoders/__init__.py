"""Sentence encoders, which turn texts into embeddings."""
