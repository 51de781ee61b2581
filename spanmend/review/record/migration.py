"""From each earlier workspace format to the present one, in one transaction.

Format 1's log is kept as the table `log_format_1`. Its tables `pushed` and `pulled`, and the facts about the server,
are left to the connector, whose they are.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from spanmend.corpus.edits import Edit
from spanmend.corpus.model import Sentence, Spans
from spanmend.corpus.text.positions import visible
from spanmend.review.record import log
from spanmend.review.record.database import Database
from spanmend.review.record.records import EarlierAnswer, Entry, Item, Retraction, Task, Verdict, Withdrawal
from spanmend.review.resolve.ballots import count_ballots
from spanmend.review.resolve.standing import Standing

Stored = dict[str, Any]
_REMOVED_MEMBER = "Deleted"


def upgrade(database: Database, found: int) -> None:
    if found == 1:
        _upgrade_format_1(database)
    for (value,) in database.read("SELECT value FROM facts WHERE name = 'files'"):
        files = json.loads(value)
        names = [tracked["name"] for tracked in files.get("tracked", [])]
        # The rest of these two steps needs the files, and is done when they are next opened.
        if found <= 2:  # its tasks may be about whole records
            files["unsettled"] = names
        ((tasks,),) = database.read("SELECT count(*) FROM tasks")
        files |= {"written_without_inner": names, "tasks_without_inner": tasks}
        database.write("UPDATE facts SET value = ? WHERE name = 'files'", [(json.dumps(files),)])


def _upgrade_format_1(database: Database) -> None:
    facts = {name: json.loads(value) for name, value in database.read("SELECT name, value FROM facts")}
    stored_tasks, stored_log = (
        [json.loads(record) for (record,) in database.read(f"SELECT record FROM {table} ORDER BY number")]
        for table in ("tasks", "log")
    )
    tasks = {stored["key"]: Task.model_validate(stored) for stored in stored_tasks}
    entries = _keeping_decisions(tasks, list(_entries(stored_log, facts.get("names", {}))))
    quoted = {stored["key"]: stored["earlier"] for stored in stored_tasks if stored.get("earlier")}
    tasks |= _follow_ups(tasks, quoted, Standing(tasks, entries))
    database.run(
        *("DROP TRIGGER log_is_never_changed", "DROP TRIGGER log_is_never_cut"),
        *("ALTER TABLE log RENAME TO log_format_1", "DROP TABLE tasks", *log.TABLES),
    )
    new_log = log.Log(database)
    new_log.append(entries, list(tasks.values()))
    _upgrade_facts(database, facts)
    _record_additions(new_log, facts.get("files", []))


def _entries(stored_log: list[Stored], names: dict[str, str]) -> Iterator[Entry]:
    """Format 1 knew a verdict by its annotation and time, which a restored server could bring up a second time."""
    present: dict[str, str] = {}
    ids: dict[str, list[str]] = defaultdict(list)
    withdrawn: set[str] = set()
    for stored in stored_log:
        if stored["entry"] == "withdrawal":
            versions, undone = stored["versions"], stored.get("undone", False)
            withdrawn = withdrawn.difference(versions) if undone else withdrawn.union(versions)
            verdicts = tuple(verdict for version in versions for verdict in ids[version])
            yield Withdrawal(verdicts=verdicts, time=stored["time"], undone=undone)
        elif stored["entry"] == "retraction":
            if retracted := present.pop(stored["origin"], None):
                yield Retraction(verdicts=(retracted,), time=stored["time"])
        else:
            origin, revision = stored["origin"], str(datetime.fromisoformat(stored["time"]).timestamp())
            version = f"{origin}/{revision}"
            ids[version].append(version + "+" * len(ids[version]))
            reviewer: str = names.get(stored["reviewer"]) or stored["reviewer"]
            provisional = reviewer == _REMOVED_MEMBER or reviewer.startswith("user ")
            new = {"id": ids[version][-1], "revision": revision, "replaces": present.get(origin)}
            yield (verdict := Verdict.model_validate(stored | new | {"reviewer": reviewer, "provisional": provisional}))
            present[origin] = verdict.id
            if version in withdrawn:
                yield Withdrawal(verdicts=(verdict.id,), time=verdict.time)


def _keeping_decisions(tasks: dict[str, Task], entries: list[Entry]) -> list[Entry]:
    """Format 1 let an answer abstain on the mentions that it left alone. Tasks that it decided keep that rule."""
    ballots = count_ballots(tasks, Standing(tasks, entries))
    merged = {vote.id for ballot in ballots if ballot.decided and len(ballot.votes) > 1 for vote in ballot.votes}
    return [
        entry.model_copy(update={"abstains": True}) if isinstance(entry, Verdict) and entry.id in merged else entry
        for entry in entries
    ]


def _follow_ups(tasks: dict[str, Task], quoted: dict[str, list[Stored]], standing: Standing) -> dict[str, Task]:
    """Repeats and adjudications with their earlier answers as edits. Those still open learn what they depend on."""
    answered = {verdict.task for verdict in standing.present if not verdict.skipped}
    about: dict[tuple[object, ...], list[tuple[Verdict, int]]] = defaultdict(list)
    for verdict in standing.with_status("counts"):
        for position, item in enumerate(tasks[verdict.task].items):
            if not verdict.problem and tasks[verdict.task].kind not in ("adjudication", "list"):
                about[item.anchor[:5]].append((verdict, position))
    withdrawn: dict[tuple[str, str], list[str]] = defaultdict(list)
    for verdict in standing.with_status("withdrawn"):
        for position in verdict.edits:
            withdrawn[tasks[verdict.task].items[position].anchor[:2]].append(verdict.id)
    answered |= {parent for key in answered if (parent := tasks[key].parent) and tasks[key].kind == "adjudication"}
    upgraded = {}
    for key, answers in quoted.items():
        task, item = tasks[key], tasks[key].items[0]
        earlier = [_as_edit(answer, item) for answer in answers]
        causes: tuple[str, ...] = ()
        if key not in answered and task.replaces:
            causes = (task.replaces,)
        elif key not in answered:
            reviewers = {answer.reviewer for answer in earlier}
            votes = [(vote, position) for vote, position in about[item.anchor[:5]] if vote.reviewer in reviewers]
            earlier = [EarlierAnswer.of(vote, position) for vote, position in votes] or earlier
            causes = tuple(vote.id for vote, _ in votes)
        outlasts = tuple(withdrawn[item.anchor[:2]]) if key in answered and task.kind == "adjudication" else ()
        upgraded[key] = task.model_copy(update={"earlier": tuple(earlier), "causes": causes, "outlasts": outlasts})
    return upgraded


def _as_edit(answer: Stored, item: Item) -> EarlierAnswer:
    spans = TypeAdapter(Spans | None).validate_python(answer["spans"])
    return EarlierAnswer.model_validate(answer | {"edit": None if spans is None else Edit.between(item.shown, spans)})


def _upgrade_facts(database: Database, facts: Stored) -> None:
    files = [tracked | {"versions": list(_versions(tracked["versions"]))} for tracked in facts.get("files", [])]
    upgraded = {
        "files": {"tracked": files, "parsing": facts.get("reading", {}), "outputs": facts.get("outputs", [])},
        "team": {"options": facts.get("options", {})},
        **({"identity": {"name": facts["identity"]}} if "identity" in facts else {}),
        **({"search": {"flags": facts["search"]}} if "search" in facts else {}),
    }
    database.run("DELETE FROM facts WHERE name IN ('reading', 'outputs', 'options')")
    database.write("INSERT OR REPLACE INTO facts VALUES (?, ?)", ((k, json.dumps(v)) for k, v in upgraded.items()))


def _versions(versions: list[Stored]) -> Iterator[Stored]:
    """Format 1 did not note which of its written forms the user's file had, so the next look at the file will tell."""
    ever_added = {visible(sentence[0]) for version in versions for sentence in version["appended"]}
    for version in versions:
        in_place = None
        if version["in_place"] is not None:
            spans = {place: version["applied"][str(place)][-1] for place in version["in_place"]}
            in_place = {"spans": spans, "appended": version["appended"][: version["appended_in_place"]]}
        taken_over = ever_added - {visible(sentence[0]) for sentence in version["appended"]}
        yield version | {"in_place": in_place, "taken_over": sorted(taken_over)}


def _record_additions(new_log: log.Log, files: list[Stored]) -> None:
    """Format 1 kept added sentences beside the log, and did not note who had annotated them."""
    added = {
        (tracked["name"], visible(sentence.tokens)): sentence
        for tracked in files
        for version in tracked["versions"]
        for sentence in TypeAdapter(list[Sentence]).validate_python(version["appended"])
    }
    items = (Item.for_addition(name, sentence) for (name, _), sentence in added.items())
    tasks = new_log.with_keys(Task(kind="addition", items=(item,), source="format 1", blind=True) for item in items)
    verdicts = [
        Verdict(
            id=task.key,
            origin=task.key,
            task=task.key,
            reviewer="unknown",
            time=datetime.now(UTC),
            choice="edit",
            edits={0: Edit(added=sentence.spans)},
        )
        for task, sentence in zip(tasks, added.values(), strict=True)
    ]
    new_log.append(verdicts, tasks)
