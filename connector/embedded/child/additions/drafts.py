# mypy: disable-error-code="import-not-found, import-untyped"
"""Refuses a draft of a deleted task quietly. Label Studio would fail, and show the reviewer its traceback."""

from typing import Any

from django.shortcuts import get_object_or_404
from tasks.api import AnnotationDraftListAPI
from tasks.models import Task


class Drafts(AnnotationDraftListAPI):  # type: ignore[misc]
    def perform_create(self, serializer: Any) -> None:
        get_object_or_404(Task, pk=self.kwargs["pk"])
        super().perform_create(serializer)
