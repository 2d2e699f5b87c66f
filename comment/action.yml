name: asbefore comment
description: Under workflow_run, post the report of the run that ended on its pull request. It runs none of that request's code.

inputs:
  token:
    description: A token with `actions:read` and `pull-requests:write`.
    default: ${{ github.token }}
  author:
    description: The account whose comment to edit, as NAME[bot]. Only a GitHub App's token needs it.
    default: ""
  artifact:
    description: The name under which the report was uploaded.
    default: asbefore-report

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/../go.mod
        cache: false
    - name: Install asbefore
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/.." -buildvcs=false -o "$RUNNER_TEMP/asbefore-bin/" ./cmd/asbefore
    # The pull request chose these files, so they get a folder of their own, in which nothing is run.
    # A pattern, unlike a name, may match nothing.
    - uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.artifact }}
        merge-multiple: true
        path: ${{ runner.temp }}/asbefore-untrusted
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}
    - name: Post
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        AUTHOR: ${{ inputs.author }}
      run: |
        report=$RUNNER_TEMP/asbefore-untrusted/report.json
        if [[ -f $report ]]; then
          "$RUNNER_TEMP/asbefore-bin/asbefore" comment "$report" --author="$AUTHOR"
        else
          echo "::notice::That run saved no report, so there is nothing to post. Its log says why."
        fi
