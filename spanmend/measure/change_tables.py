"""The paper's Tables 1 and 2, worded and formatted for reading."""

from collections import Counter, defaultdict

from spanmend.corpus.text.display import bracketed, display
from spanmend.measure.changes import Comparison, Counts, Grouping
from spanmend.measure.table import Table

KIND_LABELS = {
    "deleted": "Deleted mentions",
    "added": "Added mentions",
    "span_changed": "Span changed, but not type",
    "type_changed": "Type changed, but not span",
    "span_and_type_changed": "Both span and type changed",
    "split": "Split into 2 or more",
    "merged": "Merged from 2 or more",
    "regrouped": "Regrouped, several to several",
}
_LABELS = {
    "changed_tokens": "Changed tokens",
    "changed_sentences": "Changed sentences",
    "mentions_before": "Mentions before",
    "mentions_after": "Mentions after",
    **KIND_LABELS,
}
_TAG_LABELS = {"changed_tokens": "Changed tags", "changed_sentences": "Changed sentences"}
_MOST_TAG_CHANGES = 40
_UNSHARED_LABELS = {
    "sentences_only_before": "Sentences only before",
    "mentions_only_before": "Mentions in those",
    "sentences_only_after": "Sentences only after",
    "mentions_only_after": "Mentions in those",
}


def corrections_table(comparison: Comparison, by: Grouping | None = None) -> Table:
    names, groups = zip(*comparison.columns(by), strict=True)
    labels = dict(_TAG_LABELS if comparison.layer_kind == "tags" else _LABELS)
    if comparison.total.statistics["repaired_tags"]:
        labels["repaired_tags"] = "Malformed tags repaired"
    if comparison.total.statistics["appended_sentences"]:
        labels |= {"appended_sentences": "Appended sentences", "appended_mentions": "Mentions in appended sentences"}
    if comparison.unshared:
        labels |= {"sentences": "Sentences in both versions", **_UNSHARED_LABELS}
    rows = [[label, *(statistic_cell(counts, name) for counts in groups)] for name, label in labels.items()]
    return Table("Table 1. Corrections made to the corpus", ["Statistic", *names], rows)


def types_table(comparison: Comparison, by: Grouping | None = None) -> Table:
    names, groups = zip(*comparison.columns(by), strict=True)
    changes = [f"Change in {name}" for name in names] if len(names) > 1 else ["Change"]
    total = comparison.total
    rows = [
        [
            kind,
            f"{total.before[kind]:,}",
            *(_type_cell(counts, kind) for counts in groups),
            _signed(total.relabelled[kind]),
        ]
        for kind in total.types
    ]
    if comparison.layer_kind == "tags":
        return Table(
            "Table 2. Changes in the frequency of each tag", ["Tag", "Before", *changes], [r[:-1] for r in rows]
        )
    note = "Relabelled: the part of the change that comes from retyping, splitting and merging mentions."
    return Table(
        "Table 2. Changes in the frequency of each type", ["Type", "Before", *changes, "Relabelled"], rows, note
    )


def confusion_table(comparison: Comparison) -> Table:
    """Which tag became which, and the words that changed most often in that way."""
    words: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for change in comparison.changes:
        words[change.tags][change.original.tokens[change.edit.extent.start].lower()] += 1
    rows = [
        [old, new, f"{count:,}", ", ".join(f"{word} {times:,}" for word, times in words[old, new].most_common(3))]
        for (old, new), count in comparison.confusion.most_common(_MOST_TAG_CHANGES)
    ]
    note = f"These are the commonest {len(rows)} of {len(words):,}; --json has all." * (len(words) > len(rows))
    return Table("Tag changes", ["From", "To", "Tokens", "Commonest words"], rows, note)


def unshared_table(comparison: Comparison, most: int, *, with_text: bool = True) -> Table:
    """The first few sentences that only one version has, each beside any that took its place."""
    in_order = sorted(comparison.unshared, key=lambda one: (one.file.name, one.sentence.line, one.version == "after"))
    rows = [
        [version, file.name, str(sentence.line), *[bracketed(display(sentence), sentence.spans)] * with_text]
        for version, file, sentence in in_order[:most]
    ]
    more = f" These are the first {most:,} of {len(in_order):,}." * (len(in_order) > most)
    note = f"The other tables leave these out. A sentence whose text was changed is here twice.{more}"
    return Table("Sentences that only one version has", ["Only", "File", "Line", *["Sentence"] * with_text], rows, note)


def statistic_cell(counts: Counts, name: str) -> str:
    """A count; changed tokens and sentences come with their share of all."""
    count = counts.statistics[name]
    whole = counts.statistics[name.removeprefix("changed_")] if name.startswith("changed_") else 0
    return f"{count:,} ({count / whole:.2%})" if whole else f"{count:,}"


def _type_cell(counts: Counts, kind: str) -> str:
    before, change = counts.before[kind], counts.after[kind] - counts.before[kind]
    return f"{change:+,} ({change / before:+.2%})" if before and change else _signed(change)


def _signed(number: int) -> str:
    return f"{number:+,}" if number else "0"
