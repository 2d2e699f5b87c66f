# Include this from .gitlab-ci.yml, and set ASBEFORE_URL and ASBEFORE_REF.
# Give GITLAB_TOKEN the environment scope asbefore-comment, so that the job that runs the merge request's code lacks it.
.asbefore:
  image: golang:1.26-bookworm
  variables:
    ASBEFORE_URL: https://HOST/OWNER/asbefore.git
    ASBEFORE_REF: REF
  before_script:
    - source=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$ASBEFORE_REF" "$ASBEFORE_URL" "$source"
    - go install -C "$source" ./cmd/asbefore

asbefore:
  extends: .asbefore
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - '"$source/scripts/install-deps"'
    # Install whatever the project imports.
    - python3 -m venv /tmp/venv && . /tmp/venv/bin/activate && pip install .
    # The first is set when HEAD is a trial merge.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --quiet --depth 1 origin "$base"
    - asbefore compare "$base" HEAD --fail-on unexamined --save asbefore-report.json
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
