# Copy to .github/workflows/, and replace OWNER/asbefore@REF.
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
      # Install whatever the project and its tests import. With -e, a push leaves the environment and its cache valid.
      - run: pip install -e . pytest
      - uses: OWNER/asbefore@REF
        with:
          fail-on: untested
