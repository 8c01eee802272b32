"""The estimators: their shared bases, starts and document priors, then a folder per family."""
