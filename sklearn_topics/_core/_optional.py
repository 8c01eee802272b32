"""Packages that come with an extra."""

from importlib import import_module
from types import ModuleType


def import_optional(module: str, extra: str) -> ModuleType:
    """Import a module, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs {module}, which comes with the extra {extra!r}. In your clone of "
            f'sklearn_topics, run: pip install ".[{extra}]"'
        ) from error
