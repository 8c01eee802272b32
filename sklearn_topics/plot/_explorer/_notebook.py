"""Brings the edits made on a page in a notebook to Python. Needs the extra "notebook"."""

import anywidget
import traitlets

from ._html import read_source


class EditsChannel(anywidget.AnyWidget):
    """A widget that shows nothing. The page is plain HTML beside it, and so outlives the kernel."""

    _esm = read_source("widget.js")
    storage_key = traitlets.Unicode().tag(sync=True)
    edits = traitlets.Dict().tag(sync=True)
