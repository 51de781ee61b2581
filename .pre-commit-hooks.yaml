# For corpus repositories: see docs/gate.md. It runs the spanmend that is installed, since pip cannot install one.
- id: spanmend
  name: spanmend
  description: Refuse a commit that adds a broken rule, a malformed tag or slipped labels to a corpus.
  entry: spanmend scan --since HEAD --fail-above 0 --detector rules,malformed,misaligned,edges
  args: [.]
  language: system
  pass_filenames: false
