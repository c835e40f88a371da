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
      # Windows may have no `python3`, or one that only opens the Store. With -I, Python imports nothing from the checkout.
      run: |
        for python in python3 python py ""; do
          if [ -z "$python" ]; then
            echo "::error::guard needs Python 3.10 or newer. Run actions/setup-python before it."
            exit 3
          fi
          if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then break; fi
        done
        "$python" -I -m venv "$RUNNER_TEMP/guard"
        programs="$RUNNER_TEMP/guard/bin"
        if [ ! -d "$programs" ]; then programs="$RUNNER_TEMP/guard/Scripts"; fi
        "$programs/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      # Inputs come in as variables, so that no branch name is ever read as shell code.
      env:
        RANGE: ${{ inputs.range }}
        CONFIG: ${{ inputs.config }}
        STRICT: ${{ inputs.strict }}
        SARIF: ${{ inputs.sarif }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_BASE: ${{ github.event.pull_request.base.ref }}
        BEFORE: ${{ github.event.before || github.event.merge_group.base_sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        guard="$RUNNER_TEMP/guard/bin/guard"
        if [ ! -e "$guard" ]; then guard="$RUNNER_TEMP/guard/Scripts/guard"; fi

        # Branches go by their full names, since a tag called origin/main would come first.
        base="${GITHUB_BASE_REF:-$PULL_BASE}"
        if [ -n "$RANGE" ]; then
          :
        elif [ -n "$base" ]; then
          RANGE="refs/remotes/origin/$base..HEAD"
        elif [ -n "$BEFORE" ]; then
          # A new branch has no commit before it, and a force push has replaced that commit.
          if git cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
            RANGE="$BEFORE..HEAD"
          elif [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
            RANGE="refs/remotes/origin/$DEFAULT_BRANCH..HEAD"
          else
            RANGE="$(printf '%040d' 0)..HEAD"
          fi
        fi

        # On pull_request_target the default checkout is the target branch, where there is nothing new to find.
        tip="${RANGE##*..}"
        if [ -n "$PULL_HEAD" ] && ! git merge-base --is-ancestor "$PULL_HEAD" "${tip:-HEAD}" 2>/dev/null; then
          echo "::error::The commits to check do not hold the pull request's head, $PULL_HEAD, so nothing was checked." \
            "Give actions/checkout 'fetch-depth: 0' and, on pull_request_target, that commit as its 'ref'."
          exit 3
        fi

        # GitHub drops a summary of more than 1 MiB. The check comes after it, so that it alone decides.
        if [ -n "$RANGE" ] && [ -n "$GITHUB_STEP_SUMMARY" ]; then
          review="$RUNNER_TEMP/guard-review.md"
          if ! "$guard" skills diff --format markdown -- "$RANGE" > "$review"; then
            echo "guard could not work out what this does to skills. The log says why."
          elif [ "$(wc -c < "$review")" -gt 1000000 ]; then
            printf '%s\n\n' "This summary is cut short. Run \`guard skills diff\` on the same commits for all of it."
            head -c 1000000 "$review" | LC_ALL=C sed '$d'
          else
            cat "$review"
          fi >> "$GITHUB_STEP_SUMMARY"
        fi

        check=("$guard" check)
        if [ -n "$RANGE" ]; then check+=("--range=$RANGE"); fi
        if [ -n "$CONFIG" ]; then check+=("--config=$CONFIG"); fi
        case "$STRICT" in
          true | True | TRUE) check+=(--strict) ;;
          false | False | FALSE | "") ;;
          *) echo "::error::The input 'strict' takes true or false."; exit 2 ;;
        esac
        if [ -n "$SARIF" ]; then "${check[@]}" --format sarif > "$SARIF" || true; fi
        "${check[@]}" --format github

        # Another config has judged the change. The one that it brings must be readable, or all later checks will fail.
        if [ -n "$CONFIG" ] && [ -n "$RANGE" ]; then "$guard" check "--range=${tip:-HEAD}..${tip:-HEAD}" > /dev/null; fi
