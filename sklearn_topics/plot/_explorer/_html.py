"""Joins the files in ``_page`` and a model's data into one page."""

import base64
import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from typing import Any

STYLES = ["base", "layout", "overview", "tables"]
_IMPORTED_FILE = re.compile(r' from "\./(\w+\.js)";$', re.MULTILINE)
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def render_page(data: dict[str, Any]) -> str:
    style = "\n".join(read_source(f"{name}.css") for name in STYLES)
    script = _MODULE_SYNTAX.sub("", "\n".join(_modules("main.js").values()))
    # The browser itself then refuses any request, and any script or style but these.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    model = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # Without "<", no text can end the element that holds it. Lone surrogates have no UTF-8 form.
    model = model.replace("<", "\\u003c").encode("utf-8", "backslashreplace").decode()
    return (
        read_source("explorer.html")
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


@cache
def _modules(name: str) -> dict[str, str]:
    """The source of a module, after that of each module that it needs.

    They are joined into one scope, so no two may declare the same name.
    """
    source = read_source(name)
    modules: dict[str, str] = {}
    for imported in _IMPORTED_FILE.findall(source):
        modules |= _modules(imported)
    return modules | {name: source}


def read_source(name: str) -> str:
    return (files(__package__) / "_page" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
