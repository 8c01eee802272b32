"""Brings the edits made on a page in a notebook to Python. Needs the extra "notebook"."""

from typing import Any, Self

import anywidget
import traitlets

from ._html import read_source


class EditsChannel(anywidget.AnyWidget):
    """A widget that shows nothing. The page is plain HTML beside it, and so outlives the kernel."""

    _esm = read_source("widget.js")
    storage_keys = traitlets.List(traitlets.Unicode()).tag(sync=True)
    edits_by_key = traitlets.Dict().tag(sync=True)

    @classmethod
    def into(cls, levels: list[dict[str, Any]]) -> Self:
        """A channel that keeps the edits in these levels of a page's data up to date."""

        def receive(change: traitlets.Bunch) -> None:
            for level in levels:
                level["edits"] = change.new.get(level["storageKey"], level["edits"])

        channel = cls(storage_keys=[level["storageKey"] for level in levels])
        channel.observe(receive, "edits_by_key")
        return channel
