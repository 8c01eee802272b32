"""Markup and escapes, which exports and scrapers leave in texts."""

import html
import re
from functools import lru_cache

# No part can run past the next "<" of its own kind, so the search takes linear time.
_MARKUP = re.compile(
    r"""<(?: (script|style)\b (?:[^<]|<(?!/?(?:script|style)))*+ </\1>
           | !-- (?:[^<-]|<(?!!--)|-(?!->))*+ -->
           | [!?][a-z][^<>]*+>
           | /?[a-z][\w:-]*+ (?:\s[^<>=]*+=[^<>]*+ | \s*+/?) >
         )""",
    re.IGNORECASE | re.VERBOSE,
)
_ENTITY = re.compile(r"&(?:amp;|#0?38;)*(#?\w{1,10};|nbsp|(?:amp|quot|lt|gt)\b)")
_FORMAT_1_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,10};)")
# Office files write a control character as _x000D_, and that underscore in turn as _x005F_.
_SPREADSHEET_ESCAPE = re.compile("_(?:x005[Ff]_)*x(00[0-9A-Fa-f]{2})_")
_BACKSLASH_ESCAPE = re.compile(
    r"""\\(?<!\\\\)\\*+
        (?: u([0-9a-fA-F]{4}) | U(000[0-9a-fA-F]{5}) | x([0-9a-fA-F]{2}(?:\\++x[0-9a-fA-F]{2})*+)
          | (?!(?: n(?:u|e|eq|eg|abla|ot|otin|orm|ew(?:line|page|command)|o(?:indent|number))
                 | t(?:au|heta|imes|o|op|an|anh|ilde|t|ext[a-z]*)
                 | r[a-z]+
                )(?![a-zA-Z]))  # commands of LaTeX
            ([nrt/]|'(?=[a-z]))
        )""",
    re.VERBOSE,
)
# A drive, or a backslash that escapes nothing.
_PATH = re.compile(r"\\(?:(?<=\b[A-Za-z]:\\)(?![nrt][^a-z])|(?<=\w\\)(?![nrtux]|U000)[A-Za-z])")
# How far from a backslash to look for signs of a path.
_PATH_REACH = 60
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def clean(text: str) -> str:
    """Decode escapes and entities, and remove HTML and XML tags, scripts, styles and comments."""
    if "\\" in text:
        text = _BACKSLASH_ESCAPE.sub(
            _unescape_outside_paths if _PATH.search(text) else _unescape, text
        )
    if "_x00" in text:
        text = _SPREADSHEET_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    if "&" in text and (decoded := _decode_entities(_ENTITY, text)) != text:
        text = _MARKUP.sub(" ", decoded)  # the tags may have been escaped too
    return text


def clean_as_in_format_1(text: str) -> str:
    return _decode_entities(_FORMAT_1_ENTITY, _MARKUP.sub(" ", text))


def _unescape_outside_paths(match: re.Match[str]) -> str:
    before = match.string[max(match.start() - _PATH_REACH, 0) : match.end()].split()[-1]
    after = match.string[match.end() - 1 : match.end() + _PATH_REACH].split()[0]
    return match[0] if _PATH.search(before + after[1:]) else _unescape(match)


def _unescape(match: re.Match[str]) -> str:
    short_code, long_code, hex_bytes, character = match.groups()
    if character:
        return _CONTROLS.get(character, character)
    if not hex_bytes:
        return chr(int(short_code or long_code, 16))
    # Python shows bytes as UTF-8, but a string's characters as Latin-1.
    data = bytes.fromhex(re.sub(r"\\+x", "", hex_bytes))
    return data.decode(errors="ignore") or data.decode("latin-1")


def _decode_entities(entity: re.Pattern[str], text: str) -> str:
    if len(parts := entity.split(text)) == 1:
        return text
    parts[1::2] = map(_decoded, parts[1::2])
    return "".join(parts)


@lru_cache(maxsize=1024)
def _decoded(entity: str) -> str:
    return html.unescape(f"&{entity}")
