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
  cache:
    description: Whether to keep verdicts for the next push. A pull request from a fork never does.
    default: "true"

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
      id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action-install"'
    - name: Name the cache
      id: cache
      shell: bash
      env:
        CACHE: ${{ inputs.cache }}
        ARTIFACT: ${{ inputs.artifact }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/scripts/action-cache"'
    - uses: actions/cache/restore@v5
      if: ${{ steps.cache.outputs.key != '' }}
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.key }}
        restore-keys: ${{ steps.cache.outputs.prefix }}
    - name: Compare
      id: compare
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGUMENTS: ${{ inputs.arguments }}
        ASBEFORE_CACHE_DIR: ${{ steps.cache.outputs.folder }}
        # Each job installs everything anew, so the times of files say nothing.
        ASBEFORE_CACHE_BY_CONTENT: ${{ steps.cache.outputs.key }}
      run: '"$GITHUB_ACTION_PATH/scripts/action-compare"'
    # A check that fails is the one most likely to be followed by a push.
    - uses: actions/cache/save@v5
      if: ${{ !cancelled() && steps.cache.outputs.key != '' && steps.compare.outputs.report != '' }}
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.key }}
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.compare.outputs.report != '' && inputs.artifact != '' }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.compare.outputs.report }}
        overwrite: true
