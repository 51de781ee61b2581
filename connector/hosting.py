"""Running a live review in a terminal, from the printed link to Ctrl-C."""

import os
import signal
import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from threading import Event

from connector.backend_link import backend_secret, linked_backend
from connector.project.following import Follower
from connector.studio.access import Access
from connector.studio.client import StudioError
from connector.sync.intake import Intake
from connector.sync.link import Link
from connector.sync.live import LiveLoop
from connector.terminal.console import counted, progress_bar, say
from connector.terminal.summaries import report_intake, report_progress
from spanmend.detect.options import DetectOptions
from spanmend.detect.rules import RuleSet
from spanmend.errors import SpanmendError
from spanmend.review.planning.planner import Planner
from spanmend.review.session import Review

_POLL_SECONDS = 1.0
_IDLE_POLL_SECONDS = 3.0
_IDLE_AFTER_SECONDS = 120
_REPORT_SECONDS = 30.0


def host_review(
    planner: Planner,
    plan_anew: Callable[[Review], Planner],
    access: Access,
    detecting: DetectOptions,
    backend_url: str | None,
    *,
    browser: bool,
) -> None:
    """Keep the review going until a signal asks us to stop, and then collect the last verdicts.

    `plan_anew` ranks the corpus again, when it is a project and that has changed.
    """
    with progress_bar() as progress:
        review, studio = planner.review, access.ready(progress)
    link = Link(review, studio)
    loop, news = LiveLoop(link, replace(planner, spaced=True)), _News(link)
    keeping_up = _KeepingUp(Follower(review, plan_anew), loop)
    news.tell(loop.turn())
    with _stop_signal() as stop, ExitStack() as backend:
        _welcome(news.opened_projects(), link, access, browser=browser)
        rules, secret = RuleSet.for_corpus(review.original, detecting), backend_secret(review.workspace.folder)
        served = None
        studio.pauses = ()  # the loop is its own retry, and must stay quick to answer Ctrl-C

        def tend_backend() -> None:
            nonlocal served
            if (project := link.projects.known.get("sentences")) and project is not served:  # new, or rebuilt
                backend.close()
                if refusal := backend.enter_context(linked_backend(studio, project.id, rules, secret, backend_url)):
                    say(refusal)
                served = project

        def after_turn() -> None:
            tend_backend()
            keeping_up.turn()

        tend_backend()
        _run(loop, news, access, stop, after_turn)
        say("Saving the last verdicts ...")
        try:
            news.tell(link.exporter.look_and_pull())
        except StudioError as error:
            say(f"{error} Verdicts of the last moments stay on the server until the next review or pull.")


class _News:
    """Tells the user what has happened since they last heard."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._announced: set[tuple[str, int]] = set()

    def tell(self, intake: Intake) -> None:
        report_intake(self.link.review, intake, self.link.notices)
        self.link.notices.clear()

    def opened_projects(self) -> list[str]:
        """A line for each project in which work has begun to wait."""
        projects, wanted = self.link.projects, self.link.delivery.wanted()
        waiting = {(name, project.id) for name, project in projects.known.items() if wanted[name]}
        fresh, self._announced = sorted(waiting - self._announced), waiting
        return [
            f"{name.capitalize():<13}{projects.link(name)}  ({counted(len(wanted[name]), 'task')} open)"
            for name, _ in fresh
        ]


class _KeepingUp:
    """Hands the loop each newer ranking of a project. The review goes on if there is none to be had."""

    def __init__(self, follower: Follower, loop: LiveLoop) -> None:
        self._follower, self._loop = follower, loop
        self._trouble: str | None = None

    def turn(self) -> None:
        try:
            planner = self._follower.newer_planner()
        except (SpanmendError, OSError) as error:
            if str(error) != self._trouble:
                say(f"New annotations are not taken in for now: {error}")
            self._trouble = str(error)
            return
        if planner:
            self._trouble = None
            self._loop.plan_with(replace(planner, spaced=True))
            say(f"The project has changed, and now has {counted(len(planner.review.original.sentences), 'sentence')}.")


def _run(loop: LiveLoop, news: _News, access: Access, stop: Event, after_turn: Callable[[], None]) -> None:
    """Turn until `stop` is set, whatever the server does."""
    trouble, last_verdict, last_report = None, time.monotonic(), -_REPORT_SECONDS
    while not stop.wait(_POLL_SECONDS if time.monotonic() - last_verdict < _IDLE_AFTER_SECONDS else _IDLE_POLL_SECONDS):
        try:
            intake = loop.turn()
        except StudioError as error:
            if str(error) != trouble:
                say(f"{error} Trying again.")
            trouble = str(error)
            access.revive()
            continue
        after_turn()
        if trouble:
            say("Label Studio answers again.")
            trouble = None
        news.tell(intake)
        if intake.verdicts or intake.marks:
            last_verdict = time.monotonic()
            if last_verdict - last_report >= _REPORT_SECONDS:
                last_report = last_verdict
                report_progress(news.link.review)
        for line in news.opened_projects():
            say(line)


def _welcome(lines: list[str], link: Link, access: Access, *, browser: bool) -> None:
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
