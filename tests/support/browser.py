"""Drives Chromium, and fails any test in which a page breaks its policy or leaves its server."""

import json
import os
import shutil
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

_QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
_PATIENCE_MS = 60_000  # only keeps a failure from hanging
PHONE = {"viewport": {"width": 390, "height": 750}}
_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error(`${event.violatedDirective} refused ${event.blockedURI}`)))"""


def installed(*names):
    """The path of a program. Without it the test skips, or fails if REQUIRE_BROWSER is set."""
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        give_up = pytest.fail if os.getenv("REQUIRE_BROWSER") else pytest.skip
        give_up(f"this test needs `{names[0]}` on PATH")
    return path


@contextmanager
def chromium():
    """Hold it no longer than a module: Playwright's event loop gets in the way of asyncio.run."""
    path = installed("chromium", "chromium-browser")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET_FLAGS)


@contextmanager
def watched_page(browser, url, token=None, **options):
    """A tab on the server at `url`, in which `token` has already been given."""
    problems = []

    def note_if_foreign(request):
        if urlsplit(request.url).netloc != urlsplit(url).netloc:
            problems.append(f"a request to {request.url}")

    options = {"viewport": {"width": 1440, "height": 900}, **options}
    with browser.new_context(base_url=url, **options) as context:
        context.set_default_timeout(_PATIENCE_MS)
        context.add_init_script(_REPORT_VIOLATIONS)
        if token:
            context.add_init_script(f"sessionStorage['piyaz-gql.token'] = {json.dumps(token)}")
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error.stack or error.message))
        page.on("request", note_if_foreign)
        page.on("websocket", note_if_foreign)
        yield page
    assert problems == []


def open_live(page, address):
    page.goto(address)
    expect(page.locator("#connection")).to_have_text("Live")


def on_canvas(page, expression):
    """The canvas has no elements to query, so this asks Cytoscape, as `cy`."""
    return page.locator("#graph").evaluate(f"({{ _cyreg: {{ cy }} }}) => {expression}")


def drawn(page, selector="node.task"):
    return set(on_canvas(page, f"cy.elements({json.dumps(selector)}).map((one) => one.id())"))


def point_at(page, expression):
    """Where a point of the canvas is in the window."""
    point, canvas = on_canvas(page, expression), page.locator("#graph").bounding_box()
    return canvas["x"] + point["x"], canvas["y"] + point["y"]


def position_of(page, ref):
    return point_at(page, f"cy.getElementById('{ref}').renderedPosition()")


def expect_drawn(page, selector, ids):
    """Waits, as `expect` does, until just these elements match."""
    matches = """([selector, ids]) => document.getElementById("graph")._cyreg.cy
        .elements(selector).map((one) => one.id()).sort().join() === ids.sort().join()"""
    with suppress(PlaywrightTimeout):
        page.wait_for_function(matches, arg=[selector, list(ids)])
    assert drawn(page, selector) == set(ids)


def can_be_read(page, ref):
    """Whether a card is wholly in sight, with its title."""
    card = f"cy.getElementById('{ref}')"
    box = on_canvas(page, f"{card}.renderedBoundingBox()")
    width, height, is_far = on_canvas(page, f"[cy.width(), cy.height(), {card}.hasClass('far')]")
    return not is_far and min(box["x1"], box["y1"], width - box["x2"], height - box["y2"]) >= 0


def listed(page, name):
    return page.locator(f"#{name} .task .ref")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, name):
    return page.get_by_label(name, exact=True).locator("visible=true")


def expect_toast(page, text):
    expect(page.locator("#toast")).to_contain_text(text)


def heading(page):
    return page.locator("#context > h1")


@contextmanager
def holding(page, text):
    """Holds back each request whose body has `text`, until the end. Gives the list of them."""
    held, is_open = [], False

    def hold(route):
        if is_open or text not in (route.request.post_data or ""):
            route.fallback()
        else:
            held.append(route)

    page.route("**/graphql", hold)
    yield held
    is_open = True
    for route in held:
        route.fallback()
