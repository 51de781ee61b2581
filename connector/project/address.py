"""A project's address, as it is copied from the browser."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs

from spanmend.errors import SpanmendError

_PROJECT = re.compile(r"(?P<server>https?://[^?#]+)/projects/(?P<id>[0-9]{1,12})(/[^?#]*)?(\?(?P<query>[^#]*))?(#.*)?")
_CREDENTIALS = re.compile(r"https?://[^/]*@")


class ProjectAddress(NamedTuple):
    server: str
    """With its sub-path, if it has one."""
    project: int
    tab: int | None = None

    @classmethod
    def parse(cls, address: str) -> ProjectAddress:
        if _CREDENTIALS.match(address):
            raise SpanmendError("An address must not hold a name or password. Put your token in LABEL_STUDIO_API_KEY.")
        if not (found := _PROJECT.fullmatch(address)):
            raise SpanmendError(
                f"{address!r} is not a Label Studio project's address. Open the project and copy the address from the "
                "browser, as in https://studio.example.org/projects/12. Other files must be downloaded first."
            )
        query = parse_qs(found["query"] or "")
        tab = query.get("tab", ["0"])[0]
        if not re.fullmatch(r"[0-9]{1,12}", tab):
            raise SpanmendError(
                f"The tab in {address!r} is not saved on the server. Save it, and copy the address again."
            )
        return cls(found["server"], int(found["id"]), int(tab) or None)

    def __str__(self) -> str:
        return f"{self.server}/projects/{self.project}" + (f"/data?tab={self.tab}" if self.tab else "")

    @property
    def file_name(self) -> str:
        return f"project-{self.project}.json"

    def of_task(self, task: object) -> str:
        return f"{self.server}/projects/{self.project}/data?task={task}"
