name: validate
description: Runs the project's checks, holds them to its bars, and cites every failure.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: "`run`, or `merge` to join shards."
    default: run
  args:
    description: More arguments, split at white space.
    default: ""
  token:
    description: For the pull request's comment, and for reading reviewers' acceptances.
    default: ${{ github.token }}
  browser:
    description: "`true` installs what the checks that open a browser need."
    default: "false"

outputs:
  exit-code:
    description: 0 validated, 1 fix required, 2 bad input, 3 halted.
    value: ${{ steps.validate.outputs.exit-code }}

# Whatever comes from an event or an input reaches a script only as a variable.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install validate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.browser == 'true' && '[browser]' || '' }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/validate"
        "$RUNNER_TEMP/validate/bin/pip" install --quiet "$GITHUB_ACTION_PATH$EXTRAS"

    - name: Fetch the base
      shell: bash
      env:
        BASE: ${{ github.base_ref || github.event.merge_group.base_ref || github.event.repository.default_branch }}
      run: |
        base=${BASE#refs/heads/}
        wanted=("+refs/heads/$base:refs/remotes/origin/$base")
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "${wanted[@]}" "$(git rev-parse HEAD)"
        elif ! git rev-parse --quiet --verify "refs/remotes/origin/$base" >/dev/null; then
          git fetch --quiet --no-tags origin "${wanted[@]}"
        fi

    - name: Restore remembered results
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/validate-cache
        key: validate-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: validate-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-

    - name: Validate
      id: validate
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
        VALIDATE_CACHE_DIR: ${{ runner.temp }}/validate-cache
      run: |
        validate=$RUNNER_TEMP/validate/bin/validate
        arguments=()
        read -r -d '' -a arguments <<<"$ARGS" || true
        while IFS= read -r flag; do arguments+=("$flag"); done < <("$validate" ci accepted)
        branch=$("$validate" ci branch)
        status=0
        GITHUB_HEAD_REF=$branch "$validate" "$COMMAND" --no-stamp "${arguments[@]}" || status=$?
        echo "exit-code=$status" >>"$GITHUB_OUTPUT"
        exit "$status"

    # These two events write only to their own ref's cache. Others, such as pull_request_target,
    # could let a pull request's code write to the default branch's.
    - name: Keep remembered results
      if: always() && steps.cache.outputs.cache-primary-key != '' && (github.event_name == 'push' || github.event_name == 'pull_request')
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/validate-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
