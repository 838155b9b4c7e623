"""What the page shows and asks for."""

from playwright.sync_api import expect

LINE = [(20, 50), (90, 50)]
UPRIGHT = [(55, 20), (55, 90)]
SEARCH = "**/api/search"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def names(page):
    return page.locator(".card[data-id] .name")


def heading(page):
    return page.locator("#summary")


def settled(page):
    """The names on the cards, once the list is up to date."""
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return names(page).all_text_contents()


def drawn(page, tab="paper"):
    return page.evaluate("async (tab) => (await import('./state.js')).state[tab].now.strokes", tab)


def searched(page, action):
    """The body of the search that an action causes."""
    settled(page)
    with page.expect_request(SEARCH) as request:
        action()
    return request.value.post_data_json


def until(page, expression):
    page.wait_for_function(f"() => {expression}", polling=100)


def until_pixels(page, canvas, test):
    """Wait until over a hundred of a canvas's pixels pass a test of r, g, b and a."""
    page.wait_for_function(
        f"""() => {{
            const canvas = document.querySelector("{canvas}");
            const data = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
            const passes = (r, g, b, a) => {test};
            let count = 0;
            for (let i = 0; i < data.length; i += 4)
                count += passes(data[i], data[i + 1], data[i + 2], data[i + 3]);
            return count > 100;
        }}""",
        polling=500,
    )


def altered(page, route, change):
    """Pass the server's answers to a route through a function."""

    def answer(call):
        response = call.fetch(timeout=0)
        call.fulfill(response=response, json=change(response.json()))

    page.route(route, answer)
