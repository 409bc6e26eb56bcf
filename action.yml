name: decisis
description: Fail a pull request whose decisions contradict those on its base branch.
branding:
  icon: git-merge
  color: blue
inputs:
  base:
    description: The branch to compare with.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  paths:
    description: Where to look for ADRs and agent rules, one on each line. By default, everywhere.
    default: ""
  ledger:
    description: The ledger, if it is not .decisis at the root.
    default: ""
  extras:
    description: Extras to install, such as postgres.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      name: Install decisis
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/decisis"
        "$RUNNER_TEMP/decisis/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
        key=$(cat "$GITHUB_ACTION_PATH"/src/decisis/models/{files.py,*.npz} | git hash-object --stdin)
        echo "models=$key" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/decisis-cache
        key: decisis-models-${{ runner.os }}-${{ steps.install.outputs.models }}
    - name: Fetch the models
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: DECISIS_CACHE="$RUNNER_TEMP/decisis-cache" "$RUNNER_TEMP/decisis/bin/decisis" models --download
    # Saved before the check, since a job that fails saves no cache by itself.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/decisis-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check the decisions
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        PATHS: ${{ inputs.paths }}
        LEDGER: ${{ inputs.ledger }}
      run: |
        if ! git merge-base "refs/remotes/origin/$BASE" HEAD > /dev/null 2>&1; then
          git fetch --quiet --no-tags --depth=500 origin "+refs/heads/$BASE:refs/remotes/origin/$BASE" "$(git rev-parse HEAD)"
        fi
        options=(--base "refs/remotes/origin/$BASE" --format github --summary "$GITHUB_STEP_SUMMARY")
        if [ -n "$LEDGER" ]; then options+=(--ledger "$LEDGER"); fi
        while IFS= read -r path; do
          if [ -n "$path" ]; then options+=(--path "$path"); fi
        done <<< "$PATHS"
        DECISIS_CACHE="$RUNNER_TEMP/decisis-cache" "$RUNNER_TEMP/decisis/bin/decisis" check "${options[@]}"
