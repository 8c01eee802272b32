"""Covariates of documents: their effect on the prevalence of topics, and on their words."""
