"""A review: its workspace, the tasks put to reviewers, their verdicts, and the corrections that follow from them."""
