import subprocess

import pytest

from tests.support import ruleproof


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("f", ["fmt"]),
        ("check --as-", ["--as-written"]),
        ("check --engine z", ["z3"]),
        ("explain unkn", ["unknown-name"]),
        ("fmt pi", ["pig.rules"]),
    ],
)
def test_bash_completes(tmp_path, typed, offered):
    (tmp_path / "pig.rules").touch()
    script = f"""{ruleproof("completion", "bash").out}
        COMP_WORDS=(ruleproof {typed}); COMP_CWORD={len(typed.split())}
        _shtab_ruleproof; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash"], input=script, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == offered


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_the_other_shells_know_the_flags_and_codes(shell):
    run = ruleproof("completion", shell)
    assert run.code == 0 and "as-written" in run.out and "open-choice" in run.out
