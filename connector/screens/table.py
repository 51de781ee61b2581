"""The project's table of tasks."""

import json
from typing import Any

# Our own plumbing, and the columns that Label Studio hides in its default tab.
_HIDDEN_COLUMNS = (
    *("data.before", "data.after", "data.why_html", "data.spans", "data.fixes", "data.doubts", "data.drawn"),
    *("data.key", "data.options", "data.ticked", "inner_id", "total_predictions", "annotations_ids"),
    *("predictions_score", "predictions_model_versions", "predictions_results", "file_upload"),
    *("storage_filename", "created_at", "updated_at", "updated_by", "avg_lead_time", "draft_exists"),
)
_VERDICT_TABS = {"Accepted": ["accept"], "Kept": ["keep"], "Edited": ["edit"], "Set aside": ["ambiguous", "broken"]}


def tabs(*, has_verdict_column: bool) -> list[dict[str, Any]]:
    """All tasks, and a tab for each verdict.

    Only our own server has a column for it. We cannot write it into a task, which would hide who touched that last.
    """
    hidden = [f"tasks:{column}" for column in (*_HIDDEN_COLUMNS, *["annotations_results"] * (not has_verdict_column))]
    columns = {"hiddenColumns": {"explore": hidden, "labeling": hidden}}
    by_verdict = (
        {"title": title, "filters": {"conjunction": "or", "items": list(map(_has_verdict, aliases))}, **columns}
        for title, aliases in _VERDICT_TABS.items()
    )
    return [{"title": "Tasks", **columns}, *by_verdict]


def _has_verdict(alias: str) -> dict[str, str]:
    value = json.dumps({"choices": [alias]})
    return {"filter": "filter:tasks:annotations_results", "operator": "contains", "type": "String", "value": value}
