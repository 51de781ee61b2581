"""Who is who. A user's id means something only on the server that gave it out."""

import re
from typing import NamedTuple

from connector.studio.ledger import Ledger, Server
from connector.studio.remote import Annotation, RemoteTask, User
from spanmend.corpus.text.display import printable

_SIGNATURE = re.compile(r"(\S+@\S+), (\d+)$")


class Person(NamedTuple):
    name: str
    provisional: bool = False


class People:
    """The users of one server, or of one that we cannot tell."""

    def __init__(self, server: Server | None = None, *, is_present: bool = True) -> None:
        self._emails, self._is_present = server.users if server else {}, is_present
        self._where = f" of server {server.number}" if server and server.number > 1 else ""

    @classmethod
    def behind(cls, tasks: list[RemoteTask], ledger: Ledger) -> People:
        """For an export: the users of the one server that it can have come from, as we last knew them."""
        identities = {task.identity for task in tasks}
        sure = [
            server
            for server in ledger.servers
            for project in server.projects.values()
            if any(copy.identity in identities for copy in ledger.copies(server, project).values())
        ]
        if sure:
            return cls(sure[0], is_present=False)
        possible = [
            server
            for server in ledger.servers
            if any(
                task.project == project.id and task.is_younger_than(project.created)
                for project in (*server.projects.values(), *server.former_projects)
                for task in tasks
            )
        ]
        return cls(possible[0] if len(possible) == 1 else None, is_present=False)

    def knows_all(self, tasks: list[RemoteTask]) -> bool:
        users = (annotation.author for task in tasks for annotation in task.annotations)
        return all(user is None or user.id in self._emails for user in users)

    def learn_from(self, tasks: list[RemoteTask]) -> None:
        """An annotation from the API is signed, even by a member who has since been removed."""
        for annotation in (annotation for task in tasks for annotation in task.annotations):
            if signed := _SIGNATURE.search(annotation.created_username or ""):
                self._emails[int(signed[2])] = signed[1]

    def author_of(self, annotation: Annotation) -> Person:
        return self.person(annotation.author, annotation)

    def person(self, user: User | None, annotation: Annotation | None = None) -> Person:
        """Annotations that name nobody, as those of a deleted account do, may each be another person's."""
        if user is None or (user.id is None and not user.email):
            return Person(f"annotation {annotation.id}" if annotation else "nobody", provisional=True)
        if user.email and (user.id is None or "@" in user.email):
            return Person(printable(user.email))
        if user.id in self._emails:  # after a restore, an id may have gone to someone else
            return Person(printable(self._emails[user.id]), provisional=not self._is_present)
        return Person(f"user {user.id}{self._where}", provisional=True)

    def ids(self) -> dict[str, int]:
        return {printable(email): number for number, email in self._emails.items()}
