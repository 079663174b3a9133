"""Which URLs are links, and of what kind."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from piyaz_gql.model.enums import LinkKind

PULL_REQUEST_PATH = r"/(pulls?|merge_requests|pull-?requests?)/\d+\b"
_KINDS = {
    LinkKind.PULL_REQUEST: re.compile(PULL_REQUEST_PATH),
    LinkKind.ISSUE: re.compile(r"/(issues?|work_items|browse)/([A-Za-z]\w*-)?\d+(/|$)"),
    LinkKind.COMMIT: re.compile(r"/commits?/[0-9a-fA-F]{6,64}(/|\.|$)"),
}


@dataclass(frozen=True, slots=True)
class Link:
    kind: LinkKind
    url: str


def is_link(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    plain = url.isprintable() and " " not in url
    return plain and parts.scheme in ("http", "https") and bool(parts.hostname)


def link_to(url: str) -> Link:
    path = urlsplit(url).path
    kinds = (kind for kind, shape in _KINDS.items() if shape.search(path))
    return Link(next(kinds, LinkKind.OTHER), url)
