"""The version of what pickle, joblib and skops save."""

from typing import Any

# Raise it when saved attributes change after a release, and convert older ones in ``_migrate``.
FORMAT_VERSION = 2
_KEY = "_sklearn_topics_format"


class VersionedStateMixin:
    """Saves the attributes with their format's version. List it before ``BaseEstimator``."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), _KEY: FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes = dict(state)
        version = attributes.pop(_KEY)
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {version} by a later release of "
                f"sklearn-topics, and this release reads formats up to {FORMAT_VERSION}. "
                "Upgrade with: pip install --upgrade sklearn-topics"
            )
        vars(self).update(attributes)
        if version < FORMAT_VERSION:
            self._migrate(version)

    def _migrate(self, version: int) -> None:
        """Convert the attributes just loaded from an older format, whether fitted or not."""
