"""`python -m verifier` is the `ruleproof` command."""

from verifier.cli.main import run

if __name__ == "__main__":
    run()
