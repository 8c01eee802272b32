"""PLSA and ARTM: topic models fitted by expectation-maximization."""
