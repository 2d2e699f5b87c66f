# Both always run, since a commit that only deletes a file names none. The stage has had this name since pre-commit 3.2.
- id: asbefore-compare
  name: asbefore compare
  description: Refuse an edit that is shown to differ with no test for it, or edited Python that was neither proved nor run, unless it is allowed.
  language: python
  entry: asbefore compare
  args: [--staged, --fail-on=untested]
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: asbefore-api-check
  name: asbefore api check
  description: Refuse a commit whose INTERFACE.md files do not match the code.
  language: python
  entry: asbefore api check
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
