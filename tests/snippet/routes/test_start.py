"""Which input a route change starts from, and which requests are its own."""

import pytest

from testkit.snippet.site import Reply, one_browser
from tests.snippet.routes.router import assert_total, run


@pytest.mark.parametrize("target", ["link", "main"])
@one_browser
def test_a_second_click_before_the_address_changes_does_not_restart_it(site, target):
    bounds = run(
        site,
        f"""return click(link, async () => {{
            await (await fetch("/slow")).json();
            link.onclick = (event) => event.preventDefault();
            {target}.dispatchEvent(new MouseEvent("mousedown", {{bubbles: true}}));
            {target}.click();
            await (await fetch("/quick")).json();
            go(link.href);
            return draw("Message");
        }});""",
    )
    assert_total(site.event("/message/:id"), bounds)


@one_browser
def test_a_link_to_no_route_is_not_waited_for(site):
    bounds = run(
        site,
        """
        link.href = "#";
        await click(link, () => sleep(200));
        return click(link, async () => { await fetch("/slow"); go("/chosen"); return draw("Chosen"); });
        """,
    )
    assert_total(site.event("/chosen"), bounds)


@pytest.mark.parametrize("how", ["button: 2", "ctrlKey: true", "metaKey: true"])
@one_browser
def test_a_link_that_was_not_followed_starts_no_later_route_change(site, how):
    bounds = run(
        site,
        f"""
        link.dispatchEvent(new MouseEvent("mousedown", {{bubbles: true, {how}}}));
        await rest();
        await sleep(1300);
        clicked = clock();
        go(link.href);
        return draw("Message");
        """,
    )
    assert site.event("/message/:id")["total"] <= bounds[1] + 3


@one_browser
def test_what_a_key_asks_for_is_no_poll_however_often_it_was_asked_before(site):
    site.replies["/item"] = Reply("{}", delay_s=1.3)
    bounds = run(
        site,
        """
        await Promise.all([1, 2].map((id) => fetch(`/item?id=${id}`)));
        await fetch("/item?id=3");
        const key = new KeyboardEvent("keydown", {key: "j"});
        clicked = key.timeStamp;
        dispatchEvent(key);
        await (await fetch("/item?id=4")).json();
        go("/next");
        return draw("Next");
        """,
    )
    event = site.event("/next")
    assert_total(event, bounds)
    assert event["stages"]["request"] >= 1297


def test_the_timing_of_a_request_does_not_go_to_an_unanswered_one_to_the_same_address(site):
    replies = [Reply("{}", delay_s=25), Reply("{}", delay_s=0.4, headers={"Server-Timing": "db;dur=120"})]

    class InTurn(dict):
        def get(self, path, default):
            return replies.pop() if path == "/graphql" else super().get(path, default)

    site.replies = InTurn(site.replies)
    run(
        site,
        """return click(main, async () => {
            go("/next");
            const awaited = fetch("/graphql", {method: "POST", body: "a"});
            await sleep(150);
            fetch("/graphql", {method: "POST", body: "b"}).catch(() => {});
            await (await awaited).json();
            await draw("Next and more. ".repeat(200));
            await sleep(100);
        });""",
    )
    assert site.event("/next")["stages"]["server-db"] > 0
