"""Takes the power to drive a terminal, or to reorder what it shows, out of users' text."""

import re

# C1 controls, bidirectional controls, the Unicode line breaks and halves of surrogate pairs.
_BEYOND_C0 = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_IN_TEXT = re.compile(rf"[\x00-\x08\x0b-\x1f{_BEYOND_C0}]")
_IN_JSON = re.compile(f"[{_BEYOND_C0}]")


def harmless_text(text: str) -> str:
    """Keeps lines and tabs. It never adds a byte, so a document stays within its budget."""
    return _IN_TEXT.sub("?", text.replace("\r\n", "\n").replace("\r", "\n"))


def harmless_line(text: str) -> str:
    return harmless_text(text).replace("\n", " ").replace("\t", " ")


def harmless_json(text: str) -> str:
    """The same value: JSON has escaped the C0 controls already, and this escapes the rest."""
    return _IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
