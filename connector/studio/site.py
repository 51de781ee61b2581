"""A server that we are talking to, together with its page in the ledger."""

from collections.abc import Iterable

from connector.studio.client import Studio
from connector.studio.ledger import Copy, Ledger, Project, Server
from connector.studio.remote import TaskHead

SURVEYED = ("data", "overlap", "total_annotations", "cancelled_annotations", "created_at", "updated_at")


class Site:
    def __init__(self, studio: Studio, ledger: Ledger) -> None:
        self.studio, self.ledger = studio, ledger
        self.server = _recognise(studio, ledger) or ledger.add(studio.identity, studio.address)
        self.projects = self.server.projects

    def save(self) -> None:
        self.ledger.save(self.server)

    def copies(self, project: Project) -> dict[int, Copy]:
        return self.ledger.copies(self.server, project)

    def note(self, project: Project, copies: Iterable[Copy] = (), gone: Iterable[int] = ()) -> None:
        self.ledger.note(self.server, project, copies, gone)

    def counts(self, project: Project) -> tuple[int, int]:
        """How many tasks and annotations we know the project to hold."""
        copies = self.copies(project)
        return len(copies), sum(copy.annotations for copy in copies.values())

    def survey(self, project: Project) -> None:
        """List all of the project's tasks, to learn which came, went or changed without our noticing."""
        known, started = self.copies(project), self.studio.clock
        heads = {head.id: head for head in self.studio.heads(project.id, SURVEYED)}
        gone = [copy for copy in known.values() if copy.id not in heads or not is_same(copy, heads[copy.id])]
        project.vanished += (copy.identity for copy in gone if copy.annotations)
        self.note(project, gone=[copy.id for copy in gone])
        changed = []
        for head in heads.values():
            copy = known.get(head.id) or Copy(head.id, head.key, head.overlap)
            copy.unread = copy.unread or has_changed(copy, head)
            copy.identity, copy.seats = head.identity, head.overlap
            changed.append(copy)
        project.cursor = min(started, max((head.updated_at or started for head in heads.values()), default=started))
        self.note(project, changed)


def is_same(copy: Copy, head: TaskHead) -> bool:
    """Whether a listed task is the one that had its id when we last looked."""
    return copy.identity == head.identity if copy.identity else copy.key == head.key


def has_changed(copy: Copy, head: TaskHead) -> bool:
    """Whether its annotations may differ from those that we read."""
    annotations = head.total_annotations + head.cancelled_annotations
    return annotations != copy.annotations or (annotations > 0 and head.stamp != copy.stamp)


def _recognise(studio: Studio, ledger: Ledger) -> Server | None:
    for server in ledger.servers:
        if server.identity == studio.identity:
            return server
    for server in ledger.servers:
        if server.identity is None:
            there = studio.projects([project.id for project in server.projects.values()]).values()
            ours = {project.identity for project in server.projects.values()}
            if server.address == studio.address or any(project.identity in ours for project in there):
                server.identity = studio.identity
                ledger.save(server)
                return server
    return None
