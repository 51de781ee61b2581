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

from connector.backend.link import backend_secret, linked_backend
from connector.background import in_background
from connector.consulting import Background
from connector.planning import Planning
from connector.project.following import Follower
from connector.studio.access import Access
from connector.studio.accounts import sign_in_link, stream_link
from connector.studio.additions import is_our_server
from connector.studio.client import StudioError
from connector.sync.intake import Intake
from connector.sync.link import Link
from connector.sync.live import LiveLoop
from connector.terminal.console import counted, progress_bar, say
from connector.terminal.summaries import report_intake, report_progress
from spanmend.corpus.limits import LARGE_CORPUS_TOKENS
from spanmend.detect.rules import RuleSet
from spanmend.errors import SpanmendError
from spanmend.review.planning.planner import Planner
from spanmend.review.session import Review

_POLL_SECONDS = 1.0
_IDLE_POLL_SECONDS = 3.0
_IDLE_AFTER_SECONDS = 120
_REPORT_SECONDS = 30.0


def host_review(review: Review, planning: Planning, access: Access, backend_url: str | None, *, browser: bool) -> None:
    """Keep the review going until a signal asks us to stop, and then collect the last verdicts."""
    is_large = review.original.token_count >= LARGE_CORPUS_TOKENS
    if is_large:
        planning.announce(review)
    planner = _meanwhile(review, planning) if is_large else planning.announced(review)
    with progress_bar() as progress:
        studio = access.ready(progress)
    loop = LiveLoop(link := Link(review, studio), planner and replace(planner, spaced=True))
    _tell(link, loop.turn())
    with _stop_signal() as stop, ExitStack() as backend:
        planners = _Planners(review, planning, loop)
        _welcome(link, access, browser=browser)
        if not planner or planner.is_provisional:
            say("The whole corpus is still being ranked, so later tasks will be chosen better.")
        rules, secret = RuleSet.for_corpus(review.original, planning.detecting), backend_secret(review.workspace.folder)
        served = None
        studio.pauses = ()  # the loop is its own retry, and must stay quick to answer Ctrl-C

        def tend_backend() -> None:
            nonlocal served
            if (project := link.projects.stream) and project is not served:  # new, or rebuilt
                backend.close()
                if refusal := backend.enter_context(linked_backend(studio, project.id, rules, secret, backend_url)):
                    say(refusal)
                served = project

        def after_turn() -> None:
            tend_backend()
            planners.turn()

        tend_backend()
        _run(loop, link, access, stop, after_turn)
        say("Saving the last verdicts ...")
        planners.stop()
        try:
            _tell(link, loop.finish())
        except StudioError as error:
            say(f"{error} Verdicts of the last moments stay on the server until the next review or pull.")


def _tell(link: Link, intake: Intake) -> None:
    """Say what has happened since the user last heard."""
    report_intake(link.review, intake, link.notices)
    link.notices.clear()


def _meanwhile(review: Review, planning: Planning) -> Planner | None:
    """What chooses tasks until a large corpus is ranked. None is needed while earlier tasks keep reviewers busy."""
    if any(ballot.wanted and not review.is_stale(ballot.task) for ballot in review.resolution.ballots):
        return None
    with progress_bar() as progress:
        return planning.provisional(review) or planning.planner(review, progress)


class _Planners:
    """Hands the loop each better ranking: first that of the whole corpus, and then a project's as it changes."""

    def __init__(self, review: Review, planning: Planning, loop: LiveLoop) -> None:
        self._follower, self._loop = Follower(review, planning.planner), loop
        self._opinions: Background | None = None
        self._trouble: str | None = None
        if loop.planner and not loop.planner.is_provisional:
            self._start_opinions(loop.planner)
        else:
            self._whole = in_background(planning.deferred(review))

    def turn(self) -> None:
        if self._opinions:
            self._follow_project(self._opinions)
            self._opinions.turn()
        elif self._whole.done():
            self._loop.plan_with(planner := replace(self._whole.result(), spaced=True))
            self._start_opinions(planner)
            say("The whole corpus is ranked now.")

    def _start_opinions(self, planner: Planner) -> None:
        """Slow sources read the best-ranked sentences first, so they wait for the whole ranking."""
        planner.learn()
        self._opinions = Background(planner)

    def stop(self) -> None:
        if self._opinions:
            self._opinions.stop()

    def _follow_project(self, opinions: Background) -> None:
        """The review goes on if there is no newer ranking to be had."""
        try:
            planner = self._follower.newer_planner()
        except (SpanmendError, OSError) as error:
            if str(error) != self._trouble:
                say(f"New annotations are not taken in for now: {error}")
            self._trouble = str(error)
            return
        if planner:
            self._trouble = None
            self._loop.plan_with(planner := replace(planner, spaced=True))
            planner.learn()
            opinions.go_on_with(planner)
            say(f"The project has changed, and now has {counted(len(planner.review.original.sentences), 'sentence')}.")


def _run(loop: LiveLoop, link: Link, access: Access, stop: Event, after_turn: Callable[[], None]) -> None:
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
        _tell(link, intake)
        if intake.verdicts or intake.marks:
            last_verdict = time.monotonic()
            if last_verdict - last_report >= _REPORT_SECONDS:
                last_report = last_verdict
                report_progress(link.review)


def _welcome(link: Link, access: Access, *, browser: bool) -> None:
    stream, waiting = link.projects.stream, len(link.delivery.wanted())
    address = stream_link(access.studio, stream.id) if stream else access.studio.public_url
    entrance = sign_in_link(access.studio, stream.id) if stream and access.embedded else address
    lines = [f"Review       {entrance}  ({counted(waiting, 'task')} open)"]
    if access.embedded:
        account = access.embedded
        lines += ["", "That link signs you in once. From another browser, or later:"] * bool(stream)
        lines += [f"Project      {address}", f"Email        {account.email}", f"Password     {account.password}"]
    print("", *lines, "", sep="\n", flush=True)
    if not waiting:
        say("Every sentence has been reviewed. Answers can still be changed in Label Studio.")
    if is_our_server(access.studio):
        say("A verdict is one key, then Enter. Ctrl-C ends the review.")
    else:
        say("Open the link and press Label All Tasks. A verdict is one key, then Ctrl+Enter. Ctrl-C ends the review.")
    # Without a screen, `webbrowser` would start a text browser in this terminal.
    has_screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if browser and has_screen and sys.stdout.isatty() and stream:
        webbrowser.open(sign_in_link(access.studio, stream.id) if access.embedded else address)  # a link of its own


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
