"""Two labellings of one text that is cut into different sentences or tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from spanmend.corpus.model import Corpus, CorpusFile, Sentence, Span, Spans, Text
from spanmend.corpus.text.display import display
from spanmend.corpus.text.positions import visible, visible_edges


def common_runs(first: Sequence[Sentence], second: Sequence[Sentence]) -> Iterator[tuple[range, range]]:
    """The shortest runs of sentences that have the same text in both, for as long as the texts agree."""
    left = right = 0
    while left < len(first) and right < len(second):
        left_end, right_end = left + 1, right + 1
        if first[left].tokens != second[right].tokens:
            ours, theirs = visible(first[left].tokens), visible(second[right].tokens)
            while ours != theirs:  # each holds what the other has not matched yet
                if theirs.startswith(ours) and left_end < len(first):
                    ours, theirs, left_end = visible(first[left_end].tokens), theirs[len(ours) :], left_end + 1
                elif ours.startswith(theirs) and right_end < len(second):
                    ours, theirs, right_end = ours[len(theirs) :], visible(second[right_end].tokens), right_end + 1
                else:
                    return
        yield range(left, left_end), range(right, right_end)
        left, right = left_end, right_end


def counterparts(ours: CorpusFile, theirs: CorpusFile) -> Sequence[Sentence]:
    """The other version's sentences, without those that ours leaves out as unannotated, and with all the rest."""
    if theirs.layout is ours.layout or (ours.layout_places is None and theirs.layout_places is None):
        return theirs.sentences
    all_theirs = list(theirs.layout.sentences)
    for place, sentence in enumerate(theirs.sentences):
        all_theirs[theirs.in_layout(place)] = sentence
    runs = list(common_runs(ours.layout.sentences, all_theirs))
    if not runs or (runs[-1][0].stop, runs[-1][1].stop) != (len(ours.layout.sentences), len(all_theirs)):
        return theirs.sentences  # only one of the two holds the unannotated text
    kept = set(map(ours.in_layout, range(len(ours.sentences))))
    return [all_theirs[place] for left, right in runs if left.start in kept for place in right]


def counterparts_in(ours: Corpus, theirs: Corpus) -> Sequence[Sentence]:
    """The same for whole corpora, whose files need not correspond."""
    if len(ours.files) != len(theirs.files):
        return theirs.sentences
    return list(chain.from_iterable(map(counterparts, ours.files, theirs.files)))


def may_be_cut_differently(*files: CorpusFile) -> bool:
    """Where every file marks its own sentences, a difference in them is a mistake."""
    return any(file.layout.source.cutter.was_used for file in files)


def on_common_cuts(first: Sequence[Sentence], second: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Both, cut only where both are. From where their texts differ, they stay as they were."""
    ours: list[Sentence] = []
    theirs: list[Sentence] = []
    left = right = range(0)
    for left, right in common_runs(first, second):
        ours.append(joined(first[left.start : left.stop]))
        theirs.append(joined(second[right.start : right.stop]))
    return [*ours, *first[left.stop :]], [*theirs, *second[right.stop :]]


def joined(sentences: Sequence[Sentence]) -> Sentence:
    """Neighbouring sentences as one."""
    if len(sentences) == 1:
        return sentences[0]
    firsts = accumulate((len(sentence.tokens) for sentence in sentences), initial=0)
    placed = list(zip(sentences, firsts, strict=False))
    return sentences[0]._replace(
        tokens=tuple(chain.from_iterable(sentence.tokens for sentence in sentences)),
        spans=tuple(Span(at + start, at + end, kind) for one, at in placed for start, end, kind in one.spans),
        malformed=tuple(tag._replace(token=at + tag.token) for one, at in placed for tag in one.malformed),
        source=_joined_text([display(sentence) for sentence in sentences]),
        versions=(),
    )


def _joined_text(texts: Sequence[Text]) -> Text:
    starts = accumulate((len(text.string) + 1 for text in texts), initial=0)
    offsets = ((at + start, at + end) for text, at in zip(texts, starts, strict=False) for start, end in text.offsets)
    return Text(" ".join(text.string for text in texts), tuple(offsets))


def projected(ours: Sequence[Sentence], theirs: Sequence[Sentence]) -> list[Spans]:
    """Their mentions on our sentences and tokens, for as long as the texts agree.

    A mention takes every token that it touches, and is cut in two where one of our sentences ends inside it.
    """
    found: list[Spans] = []
    for left, right in common_runs(ours, theirs):
        whole = joined(theirs[right.start : right.stop])
        if len(left) == 1 and ours[left.start].tokens == whole.tokens:
            found.append(whole.spans)
            continue
        edges = visible_edges(whole.tokens)
        mentions = [Span(edges[start], edges[end], kind) for start, end, kind in whole.spans]
        passed = 0
        for sentence in ours[left.start : left.stop]:
            own_edges = [passed + edge for edge in visible_edges(sentence.tokens)]
            found.append(on_tokens(mentions, own_edges))
            passed = own_edges[-1]
    return found


def on_tokens(mentions: Sequence[Span], edges: Sequence[int]) -> Spans:
    """Mentions in visible characters, on the tokens that lie between these edges. Two that are apart stay apart."""
    spans: set[Span] = set()
    reach = taken = 0  # where the mentions so far end: in characters, and in tokens
    floor = 0
    for start, end, kind in mentions:
        if start >= edges[-1]:
            break
        if end <= edges[0]:
            continue
        floor = taken if start >= reach else floor
        first, last = max(bisect_right(edges, start) - 1, floor), min(bisect_left(edges, end), len(edges) - 1)
        if first < last:
            spans.add(Span(first, last, kind))
            reach, taken = max(reach, end), max(taken, last)
    return tuple(sorted(spans))
