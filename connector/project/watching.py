"""Noticing cheaply that a project has changed."""

from connector.project.address import ProjectAddress
from connector.studio.access import own_server
from connector.studio.client import changed_since


class ProjectWatch:
    def __init__(self, address: str) -> None:
        self._address = ProjectAddress.parse(address)
        self._studio = own_server(self._address.server)
        self._studio.pauses = ()  # whoever watches asks again soon
        self._since = self._studio.clock
        self._summary: object = None
        self._stamps: set[tuple[int, str]] = set()
        self.has_changed()

    def has_changed(self) -> bool:
        """Whether its config, its counts or any task differs from when this was last asked."""
        project = self._studio.project(self._address.project)
        started = self._studio.clock
        heads = self._studio.stamps(project.id, [changed_since(self._since)])
        stamps = {(head["id"], head["updated_at"]) for head in heads}
        summary = (project.identity, project.label_config, project.counts)
        is_different = summary != self._summary or not stamps <= self._stamps
        self._since, self._summary, self._stamps = started, summary, stamps
        return is_different
