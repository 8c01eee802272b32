"""The interactive page: the data that it shows, and its source in ``_page``."""
