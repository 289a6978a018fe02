# A job template: include this file, extend `.validate`, and set VALIDATE_SOURCE. See docs/ci.md.
.validate:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
    VALIDATE_COMMAND: run
    VALIDATE_ARGS: ""
    VALIDATE_CACHE_DIR: $CI_PROJECT_DIR/.validate/cache
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Each ref writes only its own cache, and GitLab keeps those of protected branches apart.
  cache:
    key: validate-$CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
    paths: [.validate/cache]
    when: always
  script:
    - |
      tools=$(mktemp -d)
      python3 -I -m venv "$tools"
      "$tools/bin/pip" install --quiet "${VALIDATE_SOURCE:?set it to where validate is installed from}"
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      git fetch --quiet --no-tags origin "+refs/heads/$base:refs/remotes/origin/$base"
      arguments=()
      read -r -d '' -a arguments <<<"$VALIDATE_ARGS" || true
      while IFS= read -r flag; do arguments+=("$flag"); done < <("$tools/bin/validate" ci accepted)
      # GitLab keeps a cache only in the work tree, where the project's tools would read it.
      kept=
      if [ "$VALIDATE_CACHE_DIR" = "$CI_PROJECT_DIR/.validate/cache" ]; then
        export VALIDATE_CACHE_DIR=$(mktemp -d)/cache
        # A change can't bring cached results of its own.
        if [ ! -L .validate ] && [ -z "$(git ls-files .validate/cache)" ]; then kept=.validate/cache; fi
      fi
      if [ -d "$kept" ]; then mv "$kept" "$VALIDATE_CACHE_DIR"; fi
      status=0
      "$tools/bin/validate" "$VALIDATE_COMMAND" --no-stamp "${arguments[@]}" || status=$?
      if [ -n "$kept" ] && [ -d "$VALIDATE_CACHE_DIR" ]; then mkdir -p .validate; mv "$VALIDATE_CACHE_DIR" "$kept"; fi
      (exit "$status")
  artifacts:
    when: always
    paths: [.validate/report.html, .validate/report.md, .validate/durations.json]
    reports:
      junit: .validate/report.junit.xml
      codequality: .validate/report.codequality.json
