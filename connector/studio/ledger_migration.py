"""What a format 1 workspace knew about its one server, moved into the ledger."""

import json

from connector.studio.ledger import EMBEDDED, Copy, Ledger, PendingImport, Project
from spanmend.review.record.database import Database


def take_over_format_1(database: Database, ledger: Ledger) -> None:
    """Its cursors are left behind, so the next pull lists every task, and finds answers that format 1 missed."""
    facts = {name: json.loads(value) for name, value in database.read("SELECT name, value FROM facts")}
    if facts.get("server") or facts.get("projects"):
        server = ledger.add(None, facts.get("server", EMBEDDED))
        names = facts.get("names", {}).items()
        server.users = {int(user.removeprefix("user ")): email for user, email in names if "@" in email}
        for name, stored in facts.get("projects", {}).items():
            project = server.projects[name] = Project.model_validate(stored | {"cursor": None})
            if (doubt := facts.get("doubt")) and doubt[0] == name:
                project.pending = PendingImport(first_key=doubt[1], deadline=doubt[2])
            rows = database.read("SELECT remote_id, key, seats FROM pushed WHERE project = ?", name)
            ledger.note(server, project, [Copy(*row) for row in rows])
        ledger.bind(server, server.address)
    database.run(
        *("DROP TABLE pushed", "DROP TABLE pulled"),
        "DELETE FROM facts WHERE name IN ('server', 'projects', 'names', 'doubt')",
    )
