"""A reviewer at a real browser."""

from urllib.parse import urlsplit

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


class Screen:
    def __init__(self, browser, link, login, height=800):
        self.page = browser.new_context(viewport={"width": 1400, "height": height}).new_page()
        self.page.set_default_timeout(90_000)
        self.hosts = set()
        self.page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        self.page.goto(link)
        self.page.fill("#email", login.email)
        self.page.fill("#password", login.password)
        self.page.press("#password", "Enter")
        self.page.wait_for_url(lambda url: "/user/login" not in url)

    def stream(self, link):
        if self.page.url != link:
            self.page.goto(link)
        self.page.get_by_role("button", name="Label All Tasks").click()
        self._await_task()
        return self

    @property
    def text(self):
        return self.page.locator(SENTENCE).text_content()

    def verdict(self, key):
        """Press a verdict's key and Enter. True if another task follows."""
        self.page.keyboard.press(key)
        self.page.locator(".ant-radio-checked").wait_for()
        with self.page.expect_response(lambda response: "next_task" in response.url) as following:
            self.page.keyboard.press("Enter")
        if following.value.ok:
            self._await_task()
        return following.value.ok

    def click(self, words):
        first, _ = self.page.evaluate(_PLACE_OF_WORDS, [SENTENCE, words])
        self.page.mouse.click(first["left"] + 3, first["top"] + first["height"] / 2)

    def key_of(self, kind):
        return self.page.locator(".lsf-label", has_text=kind).first.locator(".lsf-label__hotkey").text_content()

    def relabel(self, words, key):
        self.click(words)
        self.page.keyboard.press(key)

    def redraw(self, old, new, key):
        self.click(old)
        self.page.keyboard.press("Backspace")
        self.page.locator(f"{SENTENCE} .htx-highlight", has_text=old).wait_for(state="detached")
        self.page.wait_for_timeout(500)  # the editor clears its chosen label just after a deletion
        self.page.keyboard.press(key)
        self.page.locator(".lsf-label_selected").wait_for()
        first, last = self.page.evaluate(_PLACE_OF_WORDS, [SENTENCE, new])
        self.page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=5)
        self.page.mouse.up()
        self.page.locator(f"{SENTENCE} .htx-highlight", has_text=new).wait_for()

    def _await_task(self):
        self.page.locator(".ant-radio-checked").wait_for(state="detached")
        self.page.get_by_text("Ambiguous").first.wait_for()
        self.page.wait_for_timeout(500)  # the editor binds its keys just after it draws
