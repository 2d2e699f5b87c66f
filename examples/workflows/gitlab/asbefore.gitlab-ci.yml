# Include this from .gitlab-ci.yml, and set ASBEFORE_URL and ASBEFORE_REF among its variables.
# ASBEFORE_REF is a branch, a tag, or a commit's full hash. Neither has a default here, since a job's would override yours.
# Give GITLAB_TOKEN the environment scope asbefore-comment, so that the job that runs the merge request's code lacks it.
.asbefore:
  image: golang:1.26-bookworm
  before_script:
    - source=$(mktemp -d)
    - git init --quiet "$source"
    - git -C "$source" fetch --quiet --depth 1 "${ASBEFORE_URL:?set it to the repository of asbefore}" "${ASBEFORE_REF:?set it to a revision of asbefore}"
    - git -C "$source" checkout --quiet FETCH_HEAD
    - go install -C "$source" ./cmd/asbefore

asbefore:
  extends: .asbefore
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - '"$source/scripts/install-deps"'
    # Install whatever the project and its tests import.
    - python3 -m venv /tmp/venv && . /tmp/venv/bin/activate && pip install . pytest
    # The first is set when HEAD is a trial merge.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --quiet --depth 1 origin "$base"
    - asbefore compare "$base" HEAD --fail-on untested --save asbefore-report.json
  artifacts:
    when: always
    paths: [asbefore-report.json]

asbefore-comment:
  extends: .asbefore
  needs: [asbefore]
  rules:
    # A fork's pipeline has no token.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
  environment:
    name: asbefore-comment
    action: access
  resource_group: asbefore-comment-$CI_MERGE_REQUEST_IID
  variables:
    GIT_STRATEGY: empty
  script:
    - asbefore comment asbefore-report.json
