"""Hides contact details and long numbers in text that is about to be shared."""

import re

# Chinese, Japanese and Thai put no space around an address, so their letters are no part of one.
_LETTER = r"[^\W\u0e00-\u0e7f\u2e80-\ud7af]"
_LOCAL_PART = rf"(?:{_LETTER}|[.+%'!=-]){{1,64}}+"
_LABEL = rf"(?:{_LETTER}|-){{1,63}}+"
_AT = r"(?:\s?[@＠]|\s@\s|%40|\s?[\[(<{]at[\])>}]\s?)"
_DOT = r"(?:\.|\s?[\[(<{]dot[\])>}]\s?|\sdot\s)"
_YEAR = r"(?:1[5-9]|20)\d\d"
_STREET = "Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Place|Square"

# Every repetition that can fail is bounded, so the time is linear in the text.
_PRIVATE = re.compile(
    rf"""
    (?P<link> (?i:https?://|ftp://|www\.) [!-~]*[\w/] )
    | (?<!{_LETTER}) (?:
        (?P<email>
            {_LOCAL_PART} (?i: {_AT} {_LABEL} (?:{_DOT}{_LABEL})+ | @{_LABEL}
            | \sat\s{_LABEL} (?:\sdot\s{_LABEL})+ )
        )
        | (?P<handle> [@＠] {_LETTER}{{2,}} (?:\.{_LETTER}+)* )
        | (?P<address> \d{{1,5}} \s (?:[A-Z\d][\w.]{{0,20}}\s){{1,3}} (?:{_STREET})\b )
        | (?P<account> [A-Z]{{2}}\d\d (?:\s?[A-Z\d]{{4}}){{3,7}} (?:\s?\d{{1,3}})? \b )
        | (?P<years> {_YEAR} \s?[-–/]\s? {_YEAR} (?![\s./-]{{0,3}}\d) )
    )
    # Seven digits are the shortest telephone number.
    | (?P<number> [+(]{{0,2}} \d (?:[\s().\-/_\u2010-\u2015－]{{0,3}}\d){{6,}} )
    """,
    re.VERBOSE,
)
# Most words and many texts have none of these, and a search for them is far quicker.
_HINT = re.compile(r"[\d@＠]|://|www\.|[\[(<{]at|\sdot\s", re.IGNORECASE)


def mask_private(text: str) -> str:
    """The text with each contact detail or long number replaced by its kind, in brackets."""
    return _PRIVATE.sub(_placeholder, text) if _HINT.search(text) else text


def _placeholder(match: re.Match[str]) -> str:
    return match[0] if match.lastgroup == "years" else f"[{match.lastgroup}]"
