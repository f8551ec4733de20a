name: Rules
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install ruleproof
        env:
          # Where your copy of ruleproof is: a git URL that starts with git+, or the path of a folder or wheel.
          # Write it here, or set it under Settings > Secrets and variables > Actions > Variables.
          RULEPROOF_SOURCE: ${{ vars.RULEPROOF_SOURCE }}
        run: pip install "${RULEPROOF_SOURCE:?Set it in .github/workflows/rules.yml}"
      - run: ruleproof check . --format github
