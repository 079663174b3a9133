"""Keeps users' text as text: none of it can start a line outside a quote or a list item."""

import re

# Everything that str.splitlines takes for a line break, which includes all that CommonMark does.
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_STARTS_NO_BLOCK = re.compile(r"[^\W\d_]|`[^`]|[\"'(/]")


def size_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def opening(text: str, max_bytes: int) -> str:
    """The start of a text, for the middle of a line."""
    flat = " ".join(text[: 4 * max_bytes].split())
    if size_of(flat) <= max_bytes and len(text) <= 4 * max_bytes:
        return flat
    # "ignore" drops the character that the cut went through.
    start = flat.encode()[: max_bytes - size_of("…")].decode(errors="ignore")
    whole_words = start.rpartition(" ")[0]
    return (whole_words if len(whole_words) > len(start) // 2 else start) + "…"


def inline(text: str) -> str:
    """For the middle of a line."""
    return _LINE_BREAK.sub(" ", text)


def quote(text: str, indent: str = "") -> str:
    """To follow an opening "> "."""
    first, *others = text.splitlines() or [""]
    margin = f"\n{indent}>"
    return first + "".join([f"{margin} {line}" if line else margin for line in others])


def after_label(text: str, indent: str) -> str:
    """To follow a label such as "- Decided:" in a list item whose content is at `indent`."""
    if _LINE_BREAK.search(text):
        return f"\n{indent}> {quote(text, indent)}"
    return f" {text}"


def as_item(text: str, indent: str) -> str:
    """To follow a bare "- " whose content is at `indent`."""
    if _STARTS_NO_BLOCK.match(text) and not _LINE_BREAK.search(text):
        return text
    return f"> {quote(text, indent)}"
