name: asbefore
description: Say whether a pull request to a Python project behaves as before. It needs no token.

inputs:
  base:
    description: The revision to compare with. By default it comes from the event.
    default: ""
  fail-on:
    description: unproved, unexamined, untested, counterexample or never. By default it is the project's setting.
    default: ""
  arguments:
    description: More arguments for `asbefore compare`, such as paths and flags, one on each line.
    default: ""
  artifact:
    description: The name under which the report is uploaded. If it is empty, nothing is.
    default: asbefore-report

outputs:
  report:
    description: The path of the JSON report. It is empty if asbefore could not do its job.
    value: ${{ steps.compare.outputs.report }}
  status:
    description: The exit status of `asbefore compare`.
    value: ${{ steps.compare.outputs.status }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Install asbefore and the provers
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/install-deps"
        go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/asbefore-bin/" ./cmd/asbefore
        echo "$RUNNER_TEMP/asbefore-bin" >> "$GITHUB_PATH"
    - name: Compare
      id: compare
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/scripts/action-compare"'
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.compare.outputs.report != '' && inputs.artifact != '' }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.compare.outputs.report }}
        overwrite: true
