# For a project with a lock file. Copy it to .github/workflows/ in place of asbefore.yml, and replace OWNER/asbefore@REF.
# Each side runs with the packages, and the Python, that its own uv.lock and .python-version ask for.
# This job runs the pull request's code, so its token can only read. asbefore-comment.yml posts the report.
name: asbefore

on: pull_request

permissions:
  contents: read

concurrency:
  group: asbefore-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install uv
      # HEAD is GitHub's trial merge, so its first parent is the base. For another tool, replace the lines with uv.
      - name: Install each side's environment
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          UV_PROJECT_ENVIRONMENT="$RUNNER_TEMP/old" uv sync --frozen --no-install-project --directory "$RUNNER_TEMP/base"
          UV_PROJECT_ENVIRONMENT="$RUNNER_TEMP/new" uv sync --frozen --no-install-project
      - uses: OWNER/asbefore@REF
        with:
          fail-on: untested
          arguments: |
            --old-python=${{ runner.temp }}/old/bin/python
            --new-python=${{ runner.temp }}/new/bin/python
