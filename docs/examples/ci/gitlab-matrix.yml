include:
  - project: GROUP/validate
    file: .gitlab/validate.gitlab-ci.yml

variables:
  VALIDATE_SOURCE: git+https://gitlab.example.com/GROUP/validate.git

shard:
  extends: .validate
  parallel: 4
  variables:
    VALIDATE_ARGS: --shard $CI_NODE_INDEX/$CI_NODE_TOTAL --out shards/$CI_NODE_INDEX
  artifacts:
    paths: [shards]
    reports: null

validate:
  extends: .validate
  needs: [shard]
  variables:
    VALIDATE_COMMAND: merge
    VALIDATE_ARGS: shards/1 shards/2 shards/3 shards/4
