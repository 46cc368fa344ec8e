# A scheduled audit in four shards. Set REDDEN_GIT_URL among the project's CI/CD variables.
.redden:
  image: rust:latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  before_script:
    # In the project, its pinned toolchain would be used.
    - (cd / && cargo install --locked --git "$REDDEN_GIT_URL" cargo-redden)

redden-shard:
  extends: .redden
  parallel: 4
  variables:
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    key: redden-$CI_NODE_INDEX
    paths: [.cache/redden]
  script:
    # 2 and 5 are for the merge to decide.
    - cargo redden --workspace --shard auto -o "shard-$CI_NODE_INDEX" || [[ $? = [25] ]]
  artifacts:
    paths: [shard-*]

redden-merge:
  extends: .redden
  needs: [redden-shard]
  script:
    - cargo redden merge shard-* -o redden.out || status=$?
    - cargo redden report -o redden.out --format junit > redden.xml
    - exit "${status:-0}"
  artifacts:
    when: always
    paths: [redden.out]
    reports:
      junit: redden.xml
