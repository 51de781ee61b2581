"""Making a run of labels slip, and seeing what a fix restores."""

from spanmend.corpus.schemes import from_bio, to_bio


def relabelled(sentences, first, end, change):
    tags = iter(change([tag for text in sentences[first:end] for tag in to_bio(text.spans, len(text.tokens))]))
    run = [text._replace(spans=from_bio([next(tags) for _ in text.tokens])) for text in sentences[first:end]]
    return [*sentences[:first], *run, *sentences[end:]]


def slipped(sentences, first, end, shift):
    """The labels of a run, moved so that they belong `shift` tokens later."""
    blank = ["O"] * abs(shift)
    return relabelled(sentences, first, end, lambda tags: tags[shift:] + blank if shift > 0 else blank + tags[:shift])


def still_wrong(right, wrong, section):
    after = [section.fixes[n].apply(text.spans) if n in section.fixes else text.spans for n, text in enumerate(wrong)]
    return [number for number, spans in enumerate(after) if spans != right[number].spans]
