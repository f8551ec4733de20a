name: ruleproof
description: Check the rules of tabletop games, and mark each finding on its line
branding:
  icon: check-square
  color: green

inputs:
  paths:
    description: Rules files, or folders of them, one on each line
    default: .
  strict:
    description: With `true`, a check that stays undecided fails the step
    default: "false"
  args:
    description: More flags for `ruleproof check`, such as `--size all --jobs 2`. They are split at spaces
    default: ""
  sarif:
    description: A file to write SARIF to, for code scanning
    default: ""
  junit:
    description: A file to write JUnit XML to
    default: ""
  python-version:
    description: The Python to run on, 3.11 or later. Other steps keep their own
    default: "3.12"

outputs:
  exit-code:
    description: 0 if nothing failed, 1 for a finding, 2 for a mistake in the input, 3 if strict and undecided
    value: ${{ steps.check.outputs.exit-code }}
  command:
    description: The path of the installed `ruleproof`, for later steps
    value: ${{ steps.install.outputs.command }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # With -I, Python imports nothing from the checkout, which may be a stranger's.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home="$RUNNER_TEMP/ruleproof"
        "$PYTHON" -I -m venv "$home"
        bin="$home/bin"
        if [ ! -d "$bin" ]; then bin="$home/Scripts"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$bin/ruleproof" >> "$GITHUB_OUTPUT"

    # Inputs come through the environment, so that none is ever read as shell code.
    - id: check
      shell: bash
      env:
        RULEPROOF: ${{ steps.install.outputs.command }}
        PATHS: ${{ inputs.paths }}
        STRICT: ${{ inputs.strict }}
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
        JUNIT: ${{ inputs.junit }}
      run: |
        read -r -d '' -a words <<< "check --format github $ARGS" || true
        case "$STRICT" in
          true) words+=(--strict) ;;
          false) ;;
          *) echo "::error::The input strict is true or false."; exit 2 ;;
        esac
        if [ -n "$SARIF" ]; then words+=(--report "sarif=$SARIF"); fi
        if [ -n "$JUNIT" ]; then words+=(--report "junit=$JUNIT"); fi
        words+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then words+=("$path"); fi
        done <<< "$PATHS"
        code=0
        "$RULEPROOF" "${words[@]}" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
