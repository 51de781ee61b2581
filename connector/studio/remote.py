"""Label Studio's projects, tasks and annotations, as its API and its exports give them."""

import json
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator

# A new annotation gets its two stamps microseconds apart, and no second request can follow as quickly as this.
_ONE_SAVE = timedelta(milliseconds=10)


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _one_user(user: object) -> object:
    """Label Studio writes a user as an id, as an object, or as a list of one object."""
    if isinstance(user, list):
        user = user[0] if user else None
    if isinstance(user, dict):
        return {"id": user.get("id", user.get("user_id")), "email": user.get("email")}
    if user is None:
        return None
    return {"email": user} if isinstance(user, str) else {"id": user}


class User(BaseModel):
    id: int | None = None
    email: str | None = None

    def is_same_as(self, other: User | None) -> bool:
        return other is not None and (self.email == other.email if self.id is None else self.id == other.id)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
MaybeUser = Annotated[User | None, BeforeValidator(_one_user)]


def identity(number: int, created: datetime | None) -> str:
    """An id alone is not enough: every server counts from 1, and gives a deleted task's id to the next one."""
    return f"{number}@{created.timestamp() if created else ''}"


class Annotation(BaseModel):
    id: int
    result: list[Any] | None
    was_cancelled: bool = False
    completed_by: MaybeUser = None
    created_username: str | None = None
    updated_by: MaybeUser = None
    created_at: Moment | None = None
    updated_at: Moment | None = None
    lead_time: float | None = None
    parent_prediction: int | None = None

    @property
    def origin(self) -> str:
        return identity(self.id, self.created_at)

    @property
    def saved_at(self) -> datetime | None:
        return self.updated_at or self.created_at

    @property
    def revision(self) -> str | None:
        """Tells this form of it from its others; None in an export without times."""
        return str(self.saved_at.timestamp()) if self.saved_at else None

    @property
    def was_updated(self) -> bool:
        return bool(self.created_at and self.updated_at and self.updated_at - self.created_at >= _ONE_SAVE)

    @property
    def was_imported(self) -> bool:
        return self._has_no_editor and not self.was_updated

    @property
    def was_overwritten(self) -> bool:
        """Whether someone else has updated it. One that was made on another's behalf is not theirs for that."""
        if self.updated_by is None:  # an editor whose account is deleted cannot be a maker whose account is not
            return self.was_updated and self._has_no_editor and self.completed_by is not None
        return self.was_updated and not self.updated_by.is_same_as(self.completed_by)

    @property
    def _has_no_editor(self) -> bool:
        """The server says that it has none, which is more than a script's export leaving the field out."""
        return self.updated_by is None and "updated_by" in self.model_fields_set

    @property
    def author(self) -> User | None:
        """Who gave it its present form."""
        return self.updated_by if self.was_overwritten else self.completed_by

    @property
    def raw(self) -> str:
        return json.dumps([self.was_cancelled, self.result], sort_keys=True, separators=(",", ":"))

    def values(self, control: str, field: str) -> list[Any]:
        """What the answer holds for one of the config's controls."""
        found = (
            item.get("value")
            for item in self.result or ()
            if isinstance(item, dict) and item.get("from_name") == control
        )
        return [
            one
            for value in found
            if isinstance(value, dict) and isinstance(value.get(field), list)
            for one in value[field]
        ]


class TaskHead(BaseModel):
    """What a listing says about a task. Fields that were not asked for keep their defaults."""

    id: int
    data: dict[str, Any] = {}
    overlap: int = 1
    total_annotations: int = 0
    cancelled_annotations: int = 0
    created_at: Moment | None = None
    updated_at: Moment | None = None

    @property
    def identity(self) -> str:
        return identity(self.id, self.created_at)

    @property
    def key(self) -> str:
        return str(self.data.get("key"))

    @property
    def stamp(self) -> str:
        return self.updated_at.isoformat() if self.updated_at else ""

    def is_younger_than(self, time: datetime) -> bool:
        return self.created_at is not None and self.created_at > time


class RemoteTask(TaskHead):
    annotations: list[Annotation]  # no default: a file that leaves them out must not read as if they were deleted
    updated_by: MaybeUser = None
    project: Any = None
    predictions: Any = None


class RemoteProject(BaseModel):
    id: int
    created_at: Moment
    title: str | None = None
    description: str | None = None
    label_config: str | None = None
    expert_instruction: str | None = None
    model_version: str | None = None
    show_collab_predictions: bool = False
    show_overlap_first: bool = False
    maximum_annotations: int = 1
    task_number: int | None = None
    total_annotations_number: int | None = None
    skipped_annotations_number: int | None = None

    @property
    def identity(self) -> str:
        return identity(self.id, self.created_at)

    @property
    def counts(self) -> tuple[int, int]:
        """Its tasks, and its annotations, skips among them."""
        return self.task_number or 0, (self.total_annotations_number or 0) + (self.skipped_annotations_number or 0)


class Backend(BaseModel):
    id: int
    title: str | None = None
    url: str
