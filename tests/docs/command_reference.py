"""Writes docs/commands.md from the program's own help: `make docs`."""

import typer

from connector.cli import build_app

INTRODUCTION = """# Commands

Made from `spanmend COMMAND --help` by `make docs`.

Results go to standard output, and progress to standard error. The exit status is 0 on success, 2 after a mistake in
the input, and 1 when `scan --fail-above` fails.

A flag that is not given takes its value from the environment (`--overlap-share` from `SPANMEND_OVERLAP_SHARE`, `--url`
from `LABEL_STUDIO_URL`), and then from `spanmend.toml` in the current folder (`overlap-share = 0.2`). `--in-place`,
`scan --format`, and what `find` and `relabel` act on must always be typed. As a setting, `output` means only the folder of corrected copies.

`spanmend.toml` may have come with someone else's corpus, so it cannot set everything. For these, use the flag or its
variable:

| The file cannot | Flags |
|---|---|
| Name a server, a port, a project or a model | `--url`, `--host`, `--port`, `--backend-url`, `--scheduler`, `--project`, `--encoder`, `--model`, `--ask` |
| Ask for a one-off action | `--export`, `--append`, `--preview`, `--other-labels`, `--since`, and the flags of `withdraw` other than `--workspace` |
| Write outside the current folder, or to a hidden place such as `.git` | `--output`, `--folder`, `--log`, `--workspace` (whose own name may start with a dot) |
| Take the corpus from outside the current folder | `--train`, `--dev`, `--test`, `--labels`, `--guidelines` |

Where two flags cannot both hold, one on the command line beats one in the environment, which beats one in the file. So
`push --all` sets aside the file's `limit`, and `push --limit 50` its `all`. The other such pairs are `--output` and
`--in-place`; `--json` and `--format` or `--csv`; `--export` and `--project`; a `--detector` that uses no opinion and
a source of opinions; and two of `--train`, `--dev` and `--test` for one path.
"""  # noqa: E501 (a table's row is one line)


def commands(group, path=("spanmend",)):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def reference():
    sections = [INTRODUCTION]
    for name, command in commands(typer.main.get_command(build_app())):
        context = typer.Context(command, info_name=name, terminal_width=116, max_content_width=116)
        sections.append(f"## {name.removeprefix('spanmend ')}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    print(reference(), end="")
