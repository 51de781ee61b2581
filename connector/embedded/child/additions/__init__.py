"""What our server does for a review beyond a stock Label Studio.

`sign_in` and `links` sign people in, `stream` leads them to a task, and `invitation` keeps the sign-up link valid.
`task_ids` and `drafts` see to it that a page which still shows a deleted task does no harm.
`verdict_column` puts the verdicts into the table.
`templates/base.html` adds the files in `browser/` to Label Studio's pages. `routes` gives each its address.
"""
