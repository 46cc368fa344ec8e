# Gates each merge request, and on a schedule looks for new survivors. Set REDDEN_GIT_URL among the project's CI/CD
# variables. For the comment set REDDEN_TOKEN, with the scope `api`, and only for the environment `redden-comment`.
#
# The yardstick is in the cache, so this needs a distributed cache or a single runner. A merge request can read that
# cache only if the project does not use separate ones for protected branches.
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
    REDDEN_BUDGET: 30m # a night that ends in time saves its verdicts for the next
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
    - python3 -B /opt/redden/action/job.py judge .redden
  artifacts:
    when: always
    paths: [.redden/out]
    reports:
      junit: .redden/out/redden.xml

# A job of its own, so that no build or test runs beside the token.
redden-comment:
  image: rust:latest
  needs: [redden]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  environment:
    name: redden-comment
    action: access
  variables:
    GIT_STRATEGY: none
  script:
    - git clone --depth 1 "$REDDEN_GIT_URL" /opt/redden
    - python3 -B /opt/redden/action/comment.py .redden/out/summary.md project
