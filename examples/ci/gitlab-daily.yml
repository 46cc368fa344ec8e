# Gates each merge request, and on a schedule looks for new survivors. Set REDDEN_GIT_URL among the project's CI/CD
# variables, and for the comment REDDEN_TOKEN, with the scope `api`. A merge request can read the night's cache only
# if the project does not use separate caches for protected branches.
redden:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      variables:
        CI_REDDEN_CACHE_POLICY: pull-push
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        CI_REDDEN_CACHE_POLICY: pull
  variables:
    GIT_DEPTH: "0" # the merge base must be in the clone
  cache:
    key: redden
    paths: [.redden]
    policy: $CI_REDDEN_CACHE_POLICY
    when: always # a red night is the next one's yardstick too
  before_script:
    - git clone --depth 1 "$REDDEN_GIT_URL" /opt/redden
    # In the project, its pinned toolchain would be used.
    - (cd / && cargo install --locked --path /opt/redden/crates/cargo-redden)
  script:
    - python3 -B /opt/redden/action/job.py judge .redden || status=$?
    - if [ -n "$CI_MERGE_REQUEST_IID" ]; then python3 -B /opt/redden/action/comment.py .redden/out/summary.md project; fi
    - exit "${status:-0}"
  artifacts:
    when: always
    paths: [.redden/out]
    reports:
      junit: .redden/out/redden.xml
