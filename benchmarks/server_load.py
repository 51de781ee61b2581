"""Push and pull with many tasks on a real server, beside the SDK's bare import; and what the live loop costs reviewers.

python -m benchmarks.server_load CORPUS [TASKS]
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from label_studio_sdk import LabelStudio
from playwright.sync_api import sync_playwright

from connector.embedded import EmbeddedServer
from connector.screens.config import review_config
from connector.screens.tasks import screen
from spanmend.review.session import Review
from tests.studio.reviewing import Desk, LiveReview, Reviewer
from tests.studio.screen import Screen
from tests.support import QUIET_BROWSER, find_chromium

VERDICTS = 10
PLACE = ".head .aside"  # the line that names the task's file and line
HAS_CHANGED = "([selector, old]) => (document.querySelector(selector)?.textContent ?? old) != old"


def timed(name, action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    print(f"| {name} | {(seconds := time.perf_counter() - started):.2f} s |", flush=True)
    return seconds


def bare_import(server, folder):
    """The same tasks and predictions, ready in memory, in the same batches."""
    with Review.open(folder / ".spanmend") as review:
        tasks = [screen(review, task) for task in review.tasks.values()]
        config = review_config(review.types)
    client = LabelStudio(base_url=server.url, api_key=server.token, timeout=600)
    project = client.projects.create(title="Bare import", label_config=config).id

    def send():
        for start in range(0, len(tasks), 500):
            client.projects.import_tasks(project, request=tasks[start : start + 500], return_task_ids=True)

    return timed("Bare SDK import of the same tasks", send)


def review_some(name, reviewer, project):
    """From submitting a verdict to having the next task, for a reviewer who reads for a second."""
    waits, task = [], reviewer.next(project)
    for _ in range(VERDICTS):
        time.sleep(1)
        started = time.perf_counter()
        reviewer.answer(task, "keep")
        task = reviewer.next(project)
        waits.append(time.perf_counter() - started)
    print(f"| Next task over HTTP, {name} | {median(waits):.2f} s |", flush=True)


def review_in_browser(link, reviewer):
    """From pressing Enter to seeing the next sentence."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_BROWSER)
        page, waits = Screen(browser, link, reviewer).page, []
        for _ in range(VERDICTS):
            page.keyboard.press("s")
            page.wait_for_timeout(1000)
            place = page.locator(PLACE).first.text_content()
            started = time.perf_counter()
            page.keyboard.press("Enter")
            page.wait_for_function(HAS_CHANGED, arg=[PLACE, place])
            waits.append(time.perf_counter() - started)
            page.wait_for_timeout(500)  # the editor binds its keys just after it draws
    print(f"| Next task in the browser, live loop | {median(waits):.2f} s |", flush=True)


def main():
    corpus, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 20_000
    with tempfile.TemporaryDirectory() as scratch, EmbeddedServer(Path(scratch, "server")) as server:
        server.wait()
        desk, reviewer = Desk(Path(scratch), server), Reviewer(server)
        print("| Step | Time |\n|---|---|")
        started = time.perf_counter()
        with LiveReview(desk, "review", corpus, "--workspace", "first"):
            print(f"| A first `review`, until its link | {time.perf_counter() - started:.2f} s |", flush=True)
        timed("`push --limit 0`: the first scan", desk.run, "push", corpus, "--limit", 0)
        ours = timed(f"`push` of {count:,} tasks", desk.run, "push", "--limit", count)
        print(f"| Ratio | {ours / bare_import(server, desk.folder):.2f} |")
        timed("`push` again", desk.run, "push", "--limit", count)
        timed("`pull`, nothing new", desk.run, "pull")
        review_some("no live loop", reviewer, project := desk.project())
        timed(f"`pull`, {VERDICTS} verdicts", desk.run, "pull")
        for command in ("status", "log", "apply", "stats"):
            timed(f"`{command}`", desk.run, command)
        started = time.perf_counter()
        with LiveReview(desk, "review") as live:
            print(f"| `review` resumed, until its link | {time.perf_counter() - started:.2f} s |", flush=True)
            review_some("live loop", reviewer, project)
            review_in_browser(live.links["review"], reviewer)


if __name__ == "__main__":
    main()
