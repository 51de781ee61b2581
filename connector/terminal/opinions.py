"""Telling the user about the opinions: where text is about to go, and what each source has said."""

from collections.abc import Iterable

from connector.terminal.console import counted, say
from spanmend.corpus.text.display import printable
from spanmend.opinions.panel import Member, Panel
from spanmend.opinions.sources.annotators import Annotator
from spanmend.opinions.sources.language_model import LanguageModel
from spanmend.opinions.type_mapping import describe_mapping


def announce_asking(panel: Panel) -> None:
    """Before anything is sent."""
    for source in (member.source for member in panel.members):
        if isinstance(source, LanguageModel):
            url, limit, left = source.endpoint.url, source.limit, source.left_to_ask
            if left:
                sent = "each with its neighbours and a few examples from the corpus"
                say(f"Sending up to {counted(left, 'sentence')} to {url}, {sent} (--ask-limit {limit}).")
            else:
                say(f"Nothing is sent to {url}: --ask-limit {limit} is reached. Raise it to ask about more sentences.")


def report_opinions(members: Iterable[Member]) -> None:
    """A line for each source that the user named."""
    for member in members:
        source, opinion = member.source, member.opinion
        if isinstance(source, Annotator):
            continue
        remarks = [f"Opinion of {source.name}: {counted(len(member.statements), 'sentence')}."]
        if member.strays:
            remarks.append(f"Not in the corpus: {counted(member.strays, 'sentence')} of it.")
        if isinstance(source, LanguageModel) and source.unusable:
            remarks.append(f"Left out, since they do not fit their sentences: {counted(source.unusable, 'answer')}.")
        if isinstance(source, LanguageModel) and source.unanswered:
            cause = "" if member.trouble else f" {source.unanswered[-1]}"
            remarks.append(f"Not answered, and not asked again: {counted(len(source.unanswered), 'sentence')}.{cause}")
        if opinion and opinion.mapping:
            remarks.append(f"Types: {describe_mapping(opinion.mapping)}. --map-type changes that.")
        if member.trouble:
            remarks.append(f"It stopped early: {member.trouble} Going on without more.")
        say(printable(" ".join(remarks)))
