"""Serves the pages, their files, and the browser libraries from the jars that they come in."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

_STATIC = Path(__file__).with_name("static")

# Each library file, by the jar that holds it and how its path there ends.
_LIBRARIES = {
    "cytoscape.js": ("cytoscape", "/dist/cytoscape.min.js"),
    "dagre.js": ("dagre", "/dist/dagre.min.js"),
    "diff.js": ("diff", "/dist/diff.min.js"),
    "graphql-ws.js": ("graphql-ws", "/umd/graphql-ws.min.js"),
    "markdown-it.js": ("markdown-it", "/dist/markdown-it.min.js"),
    "graphiql.js": ("graphiql", "/graphiql.min.js"),
    "graphiql.css": ("graphiql", "/graphiql.min.css"),
    "react.js": ("react", "/umd/react.production.min.js"),
    "react-dom.js": ("react-dom", "/umd/react-dom.production.min.js"),
}
# Not from `mimetypes`, which the host can set to something that browsers refuse for modules.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

_ONLY_THIS_SERVER = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_PAGE_POLICY = (
    f"{_ONLY_THIS_SERVER}; style-src 'self'; img-src 'self'; require-trusted-types-for 'script'"
)
# GraphiQL writes style elements, and its style sheet embeds fonts and icons.
_GRAPHIQL_POLICY = (
    f"{_ONLY_THIS_SERVER}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src data:"
)


class Pages:
    def __init__(self, jars: Mapping[str, Path]) -> None:
        self._jars = jars
        self._own_files = {
            path.relative_to(_STATIC).as_posix()
            for path in _STATIC.rglob("*")
            if path.suffix in _MEDIA_TYPES
        }

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/", self._graph_page),
            Route("/favicon.ico", self._icon),
            Route("/static/{name:path}", self._own_file),
            Route("/vendor/{name}", self._library),
        ]

    async def graphiql(self, request: Request) -> Response:
        return _static(request, "graphiql.html", _GRAPHIQL_POLICY)

    # These are not async, so Starlette reads their files on a thread.

    def _graph_page(self, request: Request) -> Response:
        return _static(request, "index.html")

    def _icon(self, request: Request) -> Response:
        return _static(request, "icon.svg")

    def _own_file(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in self._own_files:
            return PlainTextResponse("Not Found", 404)
        return _static(request, name)

    def _library(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in _LIBRARIES:
            return PlainTextResponse("Not Found", 404)
        artifact, ending = _LIBRARIES[name]
        with ZipFile(self._jars[artifact]) as jar:
            member = next(path for path in jar.namelist() if path.endswith(ending))
            return _respond(request, name, jar.read(member), _PAGE_POLICY)


def _static(request: Request, name: str, policy: str = _PAGE_POLICY) -> Response:
    return _respond(request, name, (_STATIC / name).read_bytes(), policy)


def _respond(request: Request, name: str, content: bytes, policy: str) -> Response:
    headers = {
        "Cache-Control": "no-cache",  # an upgrade must not leave old and new modules mixed
        "Content-Security-Policy": policy,
        "ETag": f'"{sha256(content).hexdigest()[:32]}"',
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[Path(name).suffix])
