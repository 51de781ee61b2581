"""What is on which server. It lives in the workspace's database, so that it changes together with the log.

None of it is the record. All of it can be learned again from the servers, which is why an id is only ever kept with
the server that gave it out.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel, Field

from connector.studio.remote import Moment, identity
from spanmend.review.record.database import Database
from spanmend.review.record.records import to_json

EMBEDDED = "embedded"
"""The address of the workspace's own server, whose port may change."""

_TABLES = (
    "CREATE TABLE IF NOT EXISTS servers (number INTEGER PRIMARY KEY, record TEXT NOT NULL)",
    """CREATE TABLE IF NOT EXISTS copies (
        server INTEGER, project INTEGER, id INTEGER, key TEXT, seats INTEGER, identity TEXT, stamp TEXT,
        annotations INTEGER, taken INTEGER, visitors TEXT, unread INTEGER, PRIMARY KEY (server, project, id)
    )""",
)


class PendingImport(BaseModel):
    """Tasks that we sent without hearing that they arrived."""

    first_key: str
    deadline: float
    """Until when the server may still be at work on them, in seconds since the epoch."""
    job: int | None = None


class Project(BaseModel):
    id: int
    created: Moment
    borrowed: bool = False
    """The user made it, so its config is not ours to change."""
    is_stream: bool = False
    """It can show every kind of task. Format 1 had a project for each kind."""
    seats: int = 1
    """How many answers the server wants for a newly imported task."""
    cursor: datetime | None = None
    """Changes until then, by the server's clock, have been noticed. With None, all of its tasks must be listed."""
    surplus: tuple[int, int] = (0, 0)
    """By how much the server's counts of tasks and annotations exceed what it lists, as an edition's may."""
    pending: PendingImport | None = None
    vanished: list[str] = Field(default_factory=list)
    """The identities of tasks that are gone from it, until the log has heard of that."""

    @property
    def identity(self) -> str:
        return identity(self.id, self.created)


class Server(BaseModel):
    number: int
    identity: str | None
    """None for the server of a format 1 workspace, until we meet it again."""
    address: str
    bound: bool = False
    """Whether the review's tasks go here. Only `review` and `push` say so, and of one server at a time."""
    users: dict[int, str] = Field(default_factory=dict)
    projects: dict[str, Project] = Field(default_factory=dict)
    """By our name for them: the stream, and earlier ones that may still get answers."""
    former_projects: list[Project] = Field(default_factory=list)
    """Those that are gone or replaced. An export of one may still turn up."""


@dataclass(slots=True)
class Copy:
    """A task in one of our projects, whoever imported it."""

    id: int
    key: str
    seats: int
    """How many answers the server will collect."""
    identity: str = ""
    """Empty until a listing has shown it."""
    stamp: str = ""
    """Its time of change when we last read its annotations. The next three fields are from that reading too."""
    annotations: int = 0
    taken: int = 0
    """The seats that are filled: a skip takes none."""
    visitors: dict[int, int | None] = field(default_factory=dict)
    """The users to whom the server will not show it again, each with the id of our barrier if that is the cause."""
    unread: bool = False
    """It has changed since."""


class Ledger:
    """Whoever changes it holds the workspace's `exclusive` lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._copies: dict[tuple[int, int], dict[int, Copy]] = {}
        if not database.has_table("servers"):
            with database.transaction():
                database.run(*_TABLES)
                self.servers: list[Server] = []
                if database.has_table("pushed"):
                    from connector.studio.ledger_migration import take_over_format_1

                    take_over_format_1(database, self)
        rows = database.read("SELECT record FROM servers ORDER BY number")
        self.servers = [Server.model_validate(json.loads(record)) for (record,) in rows]

    @property
    def bound(self) -> Server | None:
        return next((server for server in self.servers if server.bound), None)

    def add(self, server_identity: str | None, address: str) -> Server:
        self.servers.append(Server(number=len(self.servers) + 1, identity=server_identity, address=address))
        return self.servers[-1]

    def bind(self, server: Server, address: str) -> None:
        server.address = address
        with self._database.transaction():
            for known in self.servers:
                known.bound = known is server
                self.save(known)

    def save(self, server: Server) -> None:
        row = (server.number, to_json(server))
        if not self._database.read("SELECT 1 FROM servers WHERE number = ? AND record = ?", *row):
            self._database.write("INSERT OR REPLACE INTO servers VALUES (?, ?)", [row])

    def copies(self, server: Server, project: Project) -> dict[int, Copy]:
        """By id."""
        if (place := (server.number, project.id)) not in self._copies:
            self._copies[place] = {}
            rows = self._database.read("SELECT * FROM copies WHERE server = ? AND project = ?", *place)
            for _server, _project, *plain_fields, visitors, unread in rows:
                copy = Copy(*plain_fields)
                copy.visitors, copy.unread = dict(json.loads(visitors)) if visitors else {}, bool(unread)
                self._copies[place][copy.id] = copy
        return self._copies[place]

    def note(self, server: Server, project: Project, copies: Iterable[Copy] = (), gone: Iterable[int] = ()) -> None:
        """Store the project as it now is, with these copies new or changed, and those with the `gone` ids removed."""
        held, place = self.copies(server, project), (server.number, project.id)
        removed = [(*place, number) for number in list(gone) if held.pop(number, None)]
        rows = []
        for copy in copies:
            held[copy.id] = copy
            visitors = json.dumps(list(copy.visitors.items())) if copy.visitors else None
            counts = (copy.annotations, copy.taken, visitors, copy.unread)
            rows.append((*place, copy.id, copy.key, copy.seats, copy.identity, copy.stamp, *counts))
        if removed or rows:
            with self._database.transaction():
                self._database.write("DELETE FROM copies WHERE server = ? AND project = ? AND id = ?", removed)
                self._database.write("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
                self.save(server)
        else:  # an idle poll takes no write lock
            self.save(server)

    def forget(self, server: Server, name: str) -> None:
        if project := server.projects.pop(name, None):
            server.former_projects.append(Project(id=project.id, created=project.created))
            self.note(server, project, gone=self.copies(server, project))
