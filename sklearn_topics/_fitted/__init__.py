"""Any fitted model and its documents, as metrics, inspection and plots see them."""
