"""Joins the files in ``_page`` and a model's data into one page."""

import base64
import hashlib
import json
import re
from importlib.resources import files
from typing import Any

STYLES = ["layout", "views"]
# A module comes after those that it imports.
SCRIPTS = ["dom", "state", "list", "names", "map", "words", "search", "documents", "prevalence"]
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def render_page(data: dict[str, Any]) -> str:
    style = "\n".join(_read(f"{name}.css") for name in STYLES)
    script = _MODULE_SYNTAX.sub("", "\n".join(_read(f"{name}.js") for name in [*SCRIPTS, "main"]))
    # The browser itself then refuses any request, and any script or style but these.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    model = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # Without "<", no text can end the element that holds it. Lone surrogates have no UTF-8 form.
    model = model.replace("<", "\\u003c").encode("utf-8", "backslashreplace").decode()
    return (
        _read("explorer.html")
        .replace(
            "<!-- head -->",
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
            f"<style>{style}</style>",
        )
        .replace(
            "<!-- scripts -->",
            f'<script id="model" type="application/json">{model}</script>\n'
            f'<script type="module">{script}</script>',
        )
    )


def _read(name: str) -> str:
    return (files(__package__) / "_page" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
