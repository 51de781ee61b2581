"""Running a live review in a terminal, from the printed link to Ctrl-C."""

import os
import signal
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from threading import Event

from connector.backend_link import backend_secret, linked_backend
from connector.live import LiveLoop
from connector.studio.access import Access
from connector.studio.client import StudioError
from connector.studio.link import Link
from connector.summaries import report_problems
from connector.terminal import say
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.review.planner import Planner


def host_review(
    planner: Planner, access: Access, detecting: DetectOptions, backend_url: str | None, *, browser: bool
) -> None:
    """Keep the review going until a signal asks us to stop, and then collect the last verdicts."""
    review, studio = planner.review, access.ready()
    link = Link(review, studio)
    loop = LiveLoop(link, replace(planner, spaced=True))
    report_problems(review, loop.turn())
    with _stop_signal() as stop, ExitStack() as backend:
        _welcome(loop, link, access, browser=browser)
        rules, secret = RuleSet.for_corpus(review.original, detecting), backend_secret(review.workspace.folder)
        served = None
        studio.pauses = ()  # the loop is its own retry, and must stay quick to answer Ctrl-C

        def tend(troubled: bool) -> None:
            nonlocal served
            if troubled:
                access.revive()
            elif (project := link.projects.known.get("sentences")) and project is not served:  # new, or rebuilt
                backend.close()
                backend.enter_context(linked_backend(studio, project.id, rules, secret, backend_url))
                served = project

        tend(False)
        loop.run(stop, tend)
        say("Saving the last verdicts ...")
        try:
            report_problems(review, link.pull())
        except StudioError as error:
            say(f"{error} Verdicts of the last moments stay on the server until the next review or pull.")


def _welcome(loop: LiveLoop, link: Link, access: Access, *, browser: bool) -> None:
    lines = loop.news()
    if not lines:
        say("Every sentence has been reviewed. Answers can still be changed in Label Studio.")
        lines = [f"Label Studio {access.studio.public_url}"]
    if access.embedded:
        lines += [f"Email        {access.embedded.email}", f"Password     {access.embedded.password}"]
    print("", *lines, "", sep="\n", flush=True)
    submit = "Enter" if access.embedded else "Ctrl+Enter, or the server's own key for Submit"
    say(f"Open a link and press Label All Tasks. A verdict is one key, then {submit}. Ctrl-C ends the review.")
    # Without a screen, `webbrowser` would start a text browser in this terminal.
    has_screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if browser and has_screen and sys.stdout.isatty() and "sentences" in link.projects.known:
        webbrowser.open(link.projects.link("sentences"))


@contextmanager
def _stop_signal() -> Iterator[Event]:
    """The first signal ends the review in good order. A second one acts as it usually does."""
    stop = Event()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    usual = {number: signal.getsignal(number) for number in numbers}
    if hasattr(signal, "SIGHUP") and usual[signal.SIGHUP] == signal.SIG_IGN:  # under nohup
        del usual[signal.SIGHUP]

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def on_signal(*_: object) -> None:
        stop.set()
        restore()

    for number in usual:
        signal.signal(number, on_signal)
    try:
        yield stop
    finally:
        restore()
