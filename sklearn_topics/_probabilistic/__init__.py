"""What PLSA, ARTM and LDA share: the fold-in and the held-out score."""
