# mypy: disable-error-code="import-not-found, import-untyped"
"""Has the table's column "Annotation results" show a review's verdicts, in place of the start of their JSON."""

from typing import Any

from data_manager.serializers import DataManagerTaskSerializer
from tasks.api import TaskListAPI


class _TaskWithVerdicts(DataManagerTaskSerializer):  # type: ignore[misc]
    def get_annotations_results(self, task: Any) -> Any:
        if "why_html" not in task.data:
            return super().get_annotations_results(task)
        answers = (annotation.result for annotation in task.annotations.all() if not annotation.was_cancelled)
        return ", ".join(verdict for answer in answers for verdict in _verdicts(answer))


class Tasks(TaskListAPI):  # type: ignore[misc]
    task_serializer_class = _TaskWithVerdicts


def _verdicts(result: Any) -> list[str]:
    for item in result if isinstance(result, list) else ():
        match item:
            case {"from_name": "verdict", "value": {"choices": [*choices]}}:
                return list(map(str, choices))
    return []
