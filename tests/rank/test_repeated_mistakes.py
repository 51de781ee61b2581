"""Mistakes that a corpus makes again and again: mentions in pieces, and words that are no name."""

import spanmend
from spanmend.detect.run import detect
from tests.support import bracketed, write_conll

WHOLE = [f"It grew [about {number} %]PERCENT or [{number} %]PERCENT ." for number in range(20)]


def corpus_of(folder, *lines):
    return spanmend.read_corpus([write_conll(folder / "a.conll", *lines)])


def joined(folder, *lines):
    corpus = corpus_of(folder, *lines)
    findings = detect(corpus, spanmend.DetectOptions(("fragments",)))
    return [
        bracketed(corpus.sentences[f.sentence].tokens, f.fix.apply(corpus.sentences[f.sentence].spans))
        for f in findings
    ]


def test_pieces_are_joined_as_the_corpus_does_elsewhere(tmp_path):
    assert joined(tmp_path, *WHOLE, "Up [about]PERCENT [77]PERCENT [%]PERCENT .") == ["Up [about 77 %]PERCENT ."]


def test_a_word_that_never_starts_a_whole_mention_is_a_piece(tmp_path):
    lines = [f"Laba [{name}]ORG [Tbk]ORG naik , kata [{name}]ORG ." for name in ("Alfa", "Bumi", "Cahaya", "Dana")]
    assert joined(tmp_path, *lines)[0] == "Laba [Alfa Tbk]ORG naik , kata [Alfa]ORG ."


def test_two_names_side_by_side_stay_two(tmp_path):
    lines = [
        "[Rome]LOC won .",
        "[Oslo]LOC lost .",
        "[Rome]LOC [Oslo]LOC 2 1",
        "[Lima]LOC , [Quito]LOC",
        "[Bo]PER [Cy]PER",
    ]
    assert joined(tmp_path, *WHOLE, *lines, *lines) == []


def test_pieces_are_joined_across_a_dot_and_are_no_model_for_the_whole(tmp_path):
    lines = ["In [Bad a]LOC . [See]LOC war es .", "Aus [Bad a]LOC . [See]LOC kam er .", "Nach [Bad a . See]LOC ."]
    assert joined(tmp_path, *lines) == ["In [Bad a . See]LOC war es .", "Aus [Bad a . See]LOC kam er ."]
    options = spanmend.ReviewQueue.scan(corpus_of(tmp_path, *lines, *WHOLE)).candidate(2).options
    assert all(spanmend.Span(1, 3, "LOC") not in option.finding.fix.added for option in options)


def test_a_piece_is_joined_and_not_deleted(tmp_path):
    plain = [f"We talked about item {number} ." for number in range(40)]
    corpus = corpus_of(tmp_path, "Up [about]PERCENT [77 %]PERCENT .", *WHOLE, *plain)
    first, *others = spanmend.ReviewQueue.scan(corpus).candidate(0).options
    assert first.ticked
    assert first.finding.fix.added == (spanmend.Span(1, 4, "PERCENT"),)
    assert all(option.finding.fix.added for option in others)


def test_one_rejection_ends_a_suggestion_and_a_later_addition_brings_it_back(tmp_path):
    lines = [f"In week {week} our EBITDA rose ." for week in range(8)]
    lines += [f"In month {month} our [EBITDA]ORG rose , said [Ada]PER ." for month in range(40)]
    corpus, mention = corpus_of(tmp_path, *lines), spanmend.Span(4, 5, "ORG")
    queue = spanmend.ReviewQueue.scan(corpus)

    def suggested():
        findings = [option.finding for number in range(2, 8) for option in queue.candidate(number).options]
        return [one for one in (*findings, *queue.proposals()) if one.fix == spanmend.Edit((), (mention,))]

    assert len(suggested()) >= 6
    before = queue.scores[5]
    declined = {0: spanmend.Outcome((), offered=tuple(option.finding for option in queue.candidate(0).options))}
    queue.learn(declined)
    assert not suggested()
    assert queue.scores[5] < before / 3
    queue.learn(declined | {1: spanmend.Outcome((mention,))})
    assert suggested()
