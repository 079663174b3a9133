"""GraphiQL, in a real browser."""

import json

from playwright.sync_api import expect
from support.browser import watched_page

TOOL = ".graphiql-editor-tool .graphiql-editor:not(.hidden)"


def run(page, operation):
    """GraphiQL takes a moment to notice which operation its editor holds."""
    editor = page.locator(".graphiql-query-editor .CodeMirror")
    expect(editor).to_have_js_property("CodeMirror.operationName", operation)
    page.locator(".graphiql-execute-button").click()
    return page.locator(".result-window")


def write(page, editor, text):
    found = page.locator(f"{editor} .CodeMirror:visible")
    found.evaluate("(editor, text) => editor.CodeMirror.setValue(text)", text)


def write_headers(page, token):
    page.get_by_role("button", name="Headers").click()
    write(page, TOOL, json.dumps({"Authorization": f"Bearer {token}"}))


def subscribe(page, project):
    field = f'events(projectId: "{project}", afterRevision: 0) {{ after }}'
    write(page, ".graphiql-query-editor", f"subscription Mine {{ {field} }}")
    return run(page, "Mine")


def events(page):
    return page.locator(".feed li")


def test_every_tab_works_on_the_example(browser, server, api):
    answers = {
        "NextUp": '"percent"',
        "Impact": "SHOP-9 depends on SHOP-7",
        "Ring": '"CYCLE"',
    }
    with watched_page(browser, server.url, server.token) as page:
        page.goto("/graphql")
        expect(run(page, "Briefing")).to_contain_text("Turn a cart into an order")
        assert page.locator("#markdown").text_content() == api.context("SHOP-9")["markdown"]

        for tab, answer in answers.items():
            page.get_by_role("tab", name=tab).click()
            expect(run(page, tab)).to_contain_text(answer)
        page.get_by_role("tab", name="Events").click()
        run(page, "Events")
        expect(events(page).first).to_contain_text(f'"revision": {api.revision("SHOP")},')

        page.get_by_label("Show Documentation Explorer").click()
        expect(page.locator(".graphiql-doc-explorer")).to_contain_text("Subscription")


def test_a_subscription_lists_its_events_and_runs_beside_another_tab(browser, server, api, project):
    with watched_page(browser, server.url, server.token) as page:
        page.goto("/graphql")
        subscribe(page, project)
        expect(events(page)).to_contain_text(["A project"])
        api.plan(project, {title: {"title": title} for title in ("One", "Two", "Three")})
        expect(events(page)).to_contain_text(["Three", "Two", "One", "A project"])

        page.get_by_role("tab", name="Ring").click()
        given = f'{{projectId: "{project}", task: {{title: "Four"}}}}'
        mutation = f"mutation Add {{ taskCreate(input: {given}) {{ task {{ ref }} }} }}"
        write(page, ".graphiql-query-editor", mutation)
        expect(run(page, "Add")).to_contain_text(f"{project}-4")
        expect(events(page).first).to_contain_text("Four")

        page.get_by_role("button", name="Stop").click()
        expect(events(page)).to_have_count(0)


def test_a_bad_token_is_named_and_a_good_one_serves_every_tab(browser, server, project):
    with watched_page(browser, server.url) as page:
        page.goto("/graphql")
        expect(run(page, "Briefing")).to_contain_text("UNAUTHENTICATED")
        write_headers(page, "not-a-token")
        expect(subscribe(page, project)).to_contain_text("The token is missing, revoked or not")

        write_headers(page, server.token)
        subscribe(page, project)
        expect(events(page)).to_contain_text(["A project"])
        expect(page.get_by_role("button", name="Forget token")).to_be_visible()
        page.get_by_role("tab", name="NextUp").click()
        expect(run(page, "NextUp")).to_contain_text('"percent"')
        page.get_by_label("Show Documentation Explorer").click()
        expect(page.locator(".graphiql-doc-explorer")).to_contain_text("Subscription")


def test_history_keeps_no_token_for_the_next_person(browser, server):
    with watched_page(browser, server.url) as page:
        page.goto("/healthz")
        old = {"query": "query Old { __typename }", "headers": server.token}
        page.evaluate(
            "(old) => localStorage['graphiql:favorites'] = JSON.stringify({ favorites: [old] })",
            old,
        )
        page.goto("/graphql")
        write_headers(page, server.token)
        expect(run(page, "Briefing")).to_contain_text("Turn a cart into an order")

        later = page.context.new_page()
        page.close()
        later.goto("/graphql")
        stored = later.evaluate("() => JSON.stringify(localStorage)")
        assert "query Old" in stored
        assert server.token not in stored
        later.get_by_label("Show History").click()
        later.locator(".graphiql-history-item-label", has_text="Briefing").click()
        expect(run(later, "Briefing")).to_contain_text("UNAUTHENTICATED")
