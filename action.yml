name: guard
description: Checks agent skills, private scratch files and delegation plans before merge.
inputs:
  range:
    description: The commits to check, as A..B. By default those of the pull request or push, else the whole repository.
    default: ""
  config:
    description: A config file to use in place of .guard.yaml.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
  sarif:
    description: Also write the findings to this SARIF file.
    default: ""
runs:
  using: composite
  steps:
    - name: Install guard
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/guard"
        "$RUNNER_TEMP/guard/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      # Inputs come in as variables, so that no branch name is ever read as shell code.
      env:
        RANGE: ${{ inputs.range }}
        CONFIG: ${{ inputs.config }}
        STRICT: ${{ inputs.strict }}
        SARIF: ${{ inputs.sarif }}
        BEFORE: ${{ github.event.before || github.event.merge_group.base_sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if [ -n "$RANGE" ]; then
          :
        elif [ -n "$GITHUB_BASE_REF" ]; then
          RANGE="origin/$GITHUB_BASE_REF..HEAD"
        elif [ -n "$BEFORE" ]; then
          # A new branch has no commit before it, and a force push has replaced that commit.
          if git cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
            RANGE="$BEFORE..HEAD"
          elif [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
            RANGE="origin/$DEFAULT_BRANCH..HEAD"
          else
            RANGE="$(printf '%040d' 0)..HEAD"
          fi
        fi
        check=("$RUNNER_TEMP/guard/bin/guard" check)
        if [ -n "$RANGE" ]; then check+=("--range=$RANGE"); fi
        if [ -n "$CONFIG" ]; then check+=("--config=$CONFIG"); fi
        if [ "$STRICT" = true ]; then check+=(--strict); fi
        if [ -n "$SARIF" ]; then "${check[@]}" --format sarif > "$SARIF" || true; fi
        "${check[@]}" --format github
