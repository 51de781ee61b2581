"""A language model behind an OpenAI-compatible endpoint. Each sentence is paid for at most once."""

import time
from functools import cached_property
from pathlib import Path

from spanmend.corpus.model import Corpus
from spanmend.errors import SpanmendError
from spanmend.opinions.answers import Answers
from spanmend.opinions.source import Briefing, Source, Statement
from spanmend.opinions.sources.endpoint import Endpoint, Refused, Unanswered
from spanmend.opinions.sources.prompt import Prompter

DEFAULT_LIMIT = 100
_MOST_UNANSWERED, _MOST_UNUSABLE = 3, 20  # in a row
_BUSY_PAUSES = (1.0, 2.0, 5.0, 10.0, 30.0, 60.0)
_LONGEST_PAUSE = 300.0


class LanguageModel(Source):
    """`limit` counts all that it was ever asked with this cache, so that running a command again costs nothing."""

    in_corpus_types = is_slow = True

    def __init__(
        self,
        url: str,
        model: str | None,
        limit: int | None,
        guidelines: str,
        corpus: Corpus,
        cache: Path | None,
    ) -> None:
        self.endpoint, self.limit = Endpoint(url, model), DEFAULT_LIMIT if limit is None else limit
        if self.limit < 0:
            raise SpanmendError(f"--ask-limit is a number of sentences, such as {DEFAULT_LIMIT}, not {limit}.")
        self.name, self._corpus = model or "the language model", corpus
        self._guidelines = guidelines
        self._answers = Answers(cache, ["language model", self.endpoint.url, model or ""], corpus.sentences)
        self.unusable = 0
        """How many answers of this run did not fit their sentences."""
        self.unanswered: list[str] = []
        """What happened to each request of this run that got no answer."""
        self._unanswered_in_a_row = self._unusable_in_a_row = 0

    @property
    def left_to_ask(self) -> int:
        return max(0, self.limit - self._answers.count())

    def at_hand(self) -> list[Statement]:
        return self._answers.stored()

    def consult(self, briefing: Briefing) -> list[Statement] | None:
        if not (self.left_to_ask and (unseen := self._answers.unseen(briefing.ranked, 1))):
            return None
        (number,) = unseen
        try:
            reply = self._ask(number, self._prompter.messages(number, briefing.corrections))
        except Unanswered as failure:
            self.unanswered.append(str(failure))
            self._unanswered_in_a_row += 1
            if self._unanswered_in_a_row == _MOST_UNANSWERED:
                raise
            return []
        self._unanswered_in_a_row = 0
        return [] if reply is None else self._take(number, reply)

    def _ask(self, number: int, messages: list[dict[str, str]]) -> str | None:
        """None if another process has asked meanwhile."""
        pauses = iter(_BUSY_PAUSES)
        while self._answers.claim(number):
            try:
                return self.endpoint.reply(messages)
            except Refused as refusal:
                self._answers.release(number)
                pause = next(pauses, None)
                if not refusal.is_busy or pause is None or (refusal.seconds or 0) > _LONGEST_PAUSE:
                    raise
                time.sleep(pause if refusal.seconds is None else refusal.seconds)
        return None

    def _take(self, number: int, reply: str) -> list[Statement]:
        if statement := self._prompter.read(number, reply):
            self._answers.keep([number], [statement])
            self._unusable_in_a_row = 0
            return [statement]
        self.unusable, self._unusable_in_a_row = self.unusable + 1, self._unusable_in_a_row + 1
        if self._unusable_in_a_row == _MOST_UNUSABLE:
            raise SpanmendError(f"{_MOST_UNUSABLE} answers in a row did not fit their sentences. Try a stronger model.")
        return []

    @cached_property
    def _prompter(self) -> Prompter:
        return Prompter(self._corpus, self._guidelines)
