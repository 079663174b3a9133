"""Keeps users' text from acting on a forge: mentioning people, closing issues or loading images.

Forges look for these after they have undone Markdown's escapes, so an invisible space goes in.
"""

import re

_GAP = "\u200b"
_ACTS = re.compile(
    r"@(?=\S)|#(?=[^\s#])|!(?=[\d\[\\])|\bGH\\?-|<(?=[a-z/!?])|&(?=\w+;)", re.IGNORECASE
)
_LINKS_TO_AN_ISSUE = re.compile(r"/(issues|pulls?)/", re.IGNORECASE)
_CLOSES = re.compile(r"(?<![a-z/-])(clo(?=se)|fi(?=x)|re(?=solve|open))", re.IGNORECASE)


def inert(text: str) -> str:
    if _LINKS_TO_AN_ISSUE.search(text):  # the link is worth keeping, so the verb is broken
        text = _CLOSES.sub(rf"\g<0>{_GAP}", text)
    return _ACTS.sub(rf"\g<0>{_GAP}", text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def inline(text: str, length: int) -> str:
    """For the middle of a line."""
    return inert(shortened(" ".join(text.split()), length))


def quoted(text: str) -> str:
    """A heading or a fence that is left open ends with the quote."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())
