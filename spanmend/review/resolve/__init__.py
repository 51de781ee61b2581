"""From the log and the original corpus to corrections and conflicts. Nothing here reads or writes anything.

`answers` turns one answer into edits. `standing` says which verdicts count, `ballots` counts them by task, `merging`
weighs the answers to one task, and `resolution` replays the decided tasks on the original spans. `placing`
finds what each change meets there.
"""
