"""A reviewer at a real browser."""

from urllib.parse import urlsplit

from ml_backend.results import DOUBT

_PLACE_OF_WORDS = """([selector, words]) => {
  const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
  const letters = [];
  while (walker.nextNode()) for (let i = 0; i < walker.currentNode.length; i++) letters.push([walker.currentNode, i]);
  const at = letters.map(([node, i]) => node.data[i]).join("").indexOf(words);
  return [at, at + words.length - 1].map(place => {
    const range = document.createRange(), [node, i] = letters[place];
    range.setStart(node, i); range.setEnd(node, i + 1);
    return range.getBoundingClientRect().toJSON();
  });
}"""
SENTENCE = ".sentence .lsf-htx-richtext"
MENTION = f"{SENTENCE} .htx-highlight:not([data-label$='{DOUBT}'])"
STOCK_SUBMIT_KEY = "Control+Enter"


class Screen:
    """The label stream that `link` leads to. Without a `login`, the link itself must sign its holder in."""

    def __init__(self, browser, link, login=None, submit_key="Enter", **context):
        self.page = browser.new_context(viewport={"width": 1280, "height": 800}, **context).new_page()
        self.page.set_default_timeout(90_000)
        self.submit_key, self.hosts = submit_key, set()
        self.page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        self.page.goto(link)
        if login:
            self.page.fill("#email", login.email)
            self.page.fill("#password", login.password)
            self.page.press("#password", "Enter")
            self.page.wait_for_url(lambda url: "/user/login" not in url)
            self.open(link)
        self.await_task()

    def open(self, link):
        if self.page.url != link:
            self.page.goto(link)
        if "labeling" not in link:
            self.page.get_by_role("button", name="Label All Tasks").click()

    @property
    def text(self):
        return self.page.locator(SENTENCE).text_content()

    def verdict(self, key):
        """Press a verdict's key and Enter. True if another task follows."""
        self.page.keyboard.press(key)
        self.page.locator(".ant-radio-checked").wait_for()
        with self.page.expect_response(lambda response: "next_task" in response.url) as following:
            self.page.keyboard.press(self.submit_key)
        if following.value.ok:
            self.await_task()
        return following.value.ok

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @property
    def mentions(self):
        """The highlighted words that can be edited, each with its type."""
        highlights = self.page.locator(f"{SENTENCE} .htx-highlight[data-label]").all()
        found = [(one.text_content(), one.get_attribute("data-label").partition(":")[2]) for one in highlights]
        return [(words, kind) for words, kind in found if kind != DOUBT]

    @property
    def ticks(self):
        return [box.is_checked() for box in self.page.locator(".boxes input").all()]

    def place_of(self, words, within=SENTENCE):
        """The rectangles of the first and the last letter of some words."""
        return self.page.evaluate(_PLACE_OF_WORDS, [within, words])

    def click(self, words):
        first, _ = self.place_of(words)
        self.page.mouse.click(first["left"] + 3, first["top"] + first["height"] / 2)

    def double_click(self, words):
        first, _ = self.place_of(words)
        self.page.mouse.dblclick(first["left"] + 3, first["top"] + first["height"] / 2)
        self.page.locator(MENTION, has_text=words).wait_for()

    def key_of(self, kind):
        return self.page.locator(".lsf-label", has_text=kind).first.locator(".lsf-label__hotkey").text_content()

    def relabel(self, words, kind):
        self.click(words)
        self.press(self.key_of(kind))

    def delete(self, words):
        self.click(words)
        self.press("Backspace")
        self.page.locator(MENTION, has_text=words).wait_for(state="detached")
        self.page.wait_for_timeout(500)  # the editor clears its chosen label just after a deletion

    def draw(self, words, kind):
        self.press(self.key_of(kind))
        self.page.locator(".lsf-label_selected").wait_for()
        first, last = self.place_of(words)
        self.page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=5)
        self.page.mouse.up()
        self.page.locator(f"{MENTION}[data-label$='{kind}']", has_text=words.split()[-1]).first.wait_for()

    def await_task(self):
        self.page.locator(".ant-radio-checked").wait_for(state="detached")
        self.page.get_by_text("Ambiguous").first.wait_for()
        self.page.wait_for_timeout(500)  # the editor binds its keys just after it draws
