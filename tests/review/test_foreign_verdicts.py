"""Other projects' annotations in the log."""

from connector.foreign.plan import Answer, Plan
from connector.foreign.recording import record_plan
from tests.review.support import now_reads, start
from tests.support import sentence


def plan(project, drawn):
    return Plan(project, {0: [Answer(sentence(drawn).spans, f"annotator of {project}", 1, 1, "")]})


def test_a_project_supersedes_itself_and_conflicts_with_another(tmp_path):
    with start(tmp_path, "[Jordan]ORG won") as review:
        for drawn in ("[Jordan]LOC won", "[Jordan]PER won"):
            record_plan(review, plan(1, drawn))
            assert now_reads(review, 0) == drawn
        record_plan(review, plan(2, "[Jordan]GPE won"))
        assert (now_reads(review, 0), list(review.resolution.conflicts)) == ("[Jordan]ORG won", [0])
        record_plan(review, Plan(1, confirmed={0}))
        assert now_reads(review, 0) == "[Jordan]GPE won"
