"""GraphiQL, in a real browser."""

import json

import pytest
from playwright.sync_api import expect
from support.browser import chromium, watched_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def run(page, operation):
    """GraphiQL takes a moment to notice which operation its editor holds."""
    editor = page.locator(".graphiql-query-editor .CodeMirror")
    expect(editor).to_have_js_property("CodeMirror.operationName", operation)
    page.locator(".graphiql-execute-button").click()
    return page.locator(".result-window")


def write(page, editor, text):
    found = page.locator(f"{editor} .CodeMirror:visible")
    found.evaluate("(editor, text) => editor.CodeMirror.setValue(text)", text)


def test_every_tab_works_on_the_example(browser, server, api):
    answers = {
        "NextUp": '"percent"',
        "Impact": "SHOP-9 depends on SHOP-7",
        "Ring": '"CYCLE"',
        "Events": f'"revision": {api.revision("SHOP")},',
    }
    with watched_page(browser, server.url, server.token) as page:
        page.goto("/graphql")
        expect(run(page, "Briefing")).to_contain_text("Turn a cart into an order")
        assert page.locator("#markdown").text_content() == api.context("SHOP-9")["markdown"]

        for tab, answer in answers.items():
            page.get_by_role("tab", name=tab).click()
            expect(run(page, tab)).to_contain_text(answer)

        page.get_by_label("Show Documentation Explorer").click()
        expect(page.locator(".graphiql-doc-explorer")).to_contain_text("Subscription")


def test_a_token_under_headers_serves_queries_and_subscriptions(browser, server, api, project):
    with watched_page(browser, server.url) as page:
        page.goto("/graphql")
        expect(run(page, "Briefing")).to_contain_text("UNAUTHENTICATED")

        page.get_by_role("button", name="Headers").click()
        headers = json.dumps(api.headers)
        write(page, ".graphiql-editor-tool .graphiql-editor:not(.hidden)", headers)
        expect(run(page, "Briefing")).to_contain_text("Turn a cart into an order")

        events = f'events(projectId: "{project}", afterRevision: 0) {{ after }}'
        write(page, ".graphiql-query-editor", f"subscription Mine {{ {events} }}")
        result = run(page, "Mine")
        expect(result).to_contain_text("A project")
        api.new_task(project, "Written while watching")
        expect(result).to_contain_text("Written while watching")
