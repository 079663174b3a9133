"""GraphiQL, in a real browser."""

import json

from playwright.sync_api import expect
from support.browser import press, watched_page
from support.client import unique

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
        page.goto("/graphql")
        write_headers(page, server.token)
        expect(run(page, "Briefing")).to_contain_text("Turn a cart into an order")

        later = page.context.new_page()
        page.close()
        later.goto("/graphql")
        stored = later.evaluate("() => JSON.stringify(localStorage)")
        assert "query Briefing" in stored
        assert server.token not in stored
        later.get_by_label("Show History").click()
        later.locator(".graphiql-history-item-label", has_text="Briefing").click()
        expect(run(later, "Briefing")).to_contain_text("UNAUTHENTICATED")


def test_history_brings_back_the_query_and_not_its_token(browser, server, api):
    reader = api.do("tokenCreate", name=unique(), role="READ")["secret"]
    with watched_page(browser, server.url) as page:
        page.goto("/graphql")
        for name, token, role in (("First", server.token, "ADMIN"), ("Second", reader, "READ")):
            write_headers(page, token)
            write(page, ".graphiql-query-editor", f"query {name} {{ viewer {{ role }} }}")
            expect(run(page, name)).to_contain_text(role)
        page.wait_for_function("(token) => sessionStorage['piyaz-gql.token'] === token", arg=reader)

        page.get_by_label("Show History").click()
        page.locator(".graphiql-history-item-label", has_text="First").click()
        with page.expect_request(lambda request: "First" in (request.post_data or "")) as sent:
            run(page, "First")
        assert sent.value.headers["authorization"] == f"Bearer {reader}"

        write_headers(page, "“curly”")
        expect(run(page, "First")).to_contain_text("Look for a curly quote")


def test_unnamed_subscriptions_run_together_and_a_replay_is_drawn_in_batches(page, api, project):
    api.plan(project, {f"t{number}": {"title": "One of many"} for number in range(1000)})
    page.goto("/graphql")
    expect(subscribe(page, "NOWHERE")).to_contain_text("NOT_FOUND")
    press(page, "Close")
    expect(page.locator(".feed")).to_have_count(0)
    page.evaluate("""() => {
        window.draws = 0;
        new MutationObserver(() => draws++).observe(
            document.querySelector(".graphiql-response"), { childList: true, subtree: true });
    }""")

    for place, selected in enumerate(["revision", "summary"]):
        text = (
            f'subscription {{ events(projectId: "{project}", afterRevision: 0) {{ {selected} }} }}'
        )
        write(page, ".graphiql-query-editor", text)
        run(page, None)
        expect(page.locator(".feed header").nth(place)).to_contain_text("1,001 events")
    api.new_task(project)
    expect(page.locator(".feed header")).to_contain_text(["Running · 1,002 events"] * 2)
    assert page.evaluate("() => draws") < 500


def test_on_a_phone_the_result_is_below_the_query(phone):
    phone.goto("/graphql")
    result = run(phone, "Briefing")
    expect(result).to_contain_text("Turn a cart")
    query, answer = phone.locator(".graphiql-editors").bounding_box(), result.bounding_box()
    assert answer["y"] >= query["y"] + query["height"]
    assert answer["width"] > 280 and answer["height"] > 80
