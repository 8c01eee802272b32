"""One module per suite: a one-line docstring as its title, and a generator ``rows(bench)``."""
