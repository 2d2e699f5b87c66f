# Copy to .github/workflows/, and replace OWNER/asbefore/comment@REF. It takes effect once it is on the default branch.
# This job can write, so add no step that checks out or runs the pull request's code.
name: asbefore comment

on:
  workflow_run:
    workflows: [asbefore]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

# One at a time for a branch, so that two runs cannot each make a comment.
concurrency:
  group: asbefore-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: OWNER/asbefore/comment@REF
