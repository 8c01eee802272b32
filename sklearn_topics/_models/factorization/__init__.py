"""Topics by matrix factorization: LSI and NMF."""
