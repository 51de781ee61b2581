# Copy this to .github/workflows/corpus.yml in your corpus's repository, and set the two names under `env`.
name: Corpus
on: pull_request
permissions:
  contents: read
env:
  CORPUS: data # the folder that holds the corpus
  SOURCE: OWNER/spanmend # your copy of spanmend's repository
jobs:
  spanmend:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # HEAD is the pull request merged into its base, so HEAD^ is that base
      - uses: actions/checkout@v5
        with:
          repository: ${{ env.SOURCE }}
          path: .spanmend-source
      - uses: astral-sh/setup-uv@v7
      - name: Install spanmend
        working-directory: .spanmend-source
        run: uv tool install --python 3.14 --overrides overrides.txt .
      - name: Fail on what is certainly wrong
        run: spanmend scan "$CORPUS" --since HEAD^ --format github --detector rules,malformed,misaligned,edges --fail-above 0
      - name: Point at what is doubtful
        run: spanmend scan "$CORPUS" --since HEAD^ --format github --limit 10
