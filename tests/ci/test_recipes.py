"""The action, the hooks and the recipes of docs/ci.md, put to the tools that read them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import junitparser
import pytest
import yaml

from tests.support import ROOT, write

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
RECIPES = dict(re.findall(r"```yaml file=(\S+)\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL))

pytestmark = pytest.mark.usefixtures("repository")


def run(*command, **environment):
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def tool(module, *arguments, **environment):
    return run(sys.executable, "-m", module, *arguments, **environment)


@pytest.fixture
def command(tmp_path_factory):
    script = f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -m verifier "$@"\n'
    path = write(tmp_path_factory.mktemp("bin"), script, "ruleproof")
    path.chmod(0o755)
    return path


def step(name, known, **inputs):
    """Runs one step of the action as the runner would. `known` has the outputs of earlier steps."""
    (found,) = [each for each in ACTION["runs"]["steps"] if each["id"] == name]
    known = known | {f"inputs.{key}": inputs.get(key, about["default"]) for key, about in ACTION["inputs"].items()}
    environment = {key: str(known[value.strip("${} ")]) for key, value in found["env"].items()}
    output = write(".", "", ".output").resolve()
    runner = {"GITHUB_OUTPUT": str(output), "GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(output.parent / ".t")}
    done = run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", found["run"], **environment, **runner)
    return done, dict(line.split("=", 1) for line in output.read_text().splitlines())


def test_workflows_pass_actionlint():
    if not shutil.which("actionlint") and not os.environ.get("CI"):
        pytest.skip("actionlint is not installed")
    assert run("git", "init", "-q").returncode == 0
    write(".", (ROOT / "action.yml").read_text("utf-8"), "tools/ruleproof/action.yml")
    workflows = [write(".", text, name) for name, text in RECIPES.items() if name.startswith(".github")]
    templates = list((ROOT / "verifier").rglob("*.yml"))
    assert len(workflows) == 2
    assert templates
    done = run("actionlint", *workflows, *templates)
    assert (done.returncode, done.stdout) == (0, "")
    workflows[0].write_text(workflows[0].read_text().replace("paths:", "path:"))
    assert 'input "path" is not defined' in run("actionlint", workflows[0]).stdout


def test_the_action_and_the_gitlab_recipe_fit_their_schemas():
    gitlab = write(".", RECIPES[".gitlab-ci.yml"], ".gitlab-ci.yml")
    for schema, path in (("vendor.github-actions", ROOT / "action.yml"), ("vendor.gitlab-ci", gitlab)):
        done = tool("check_jsonschema", "--builtin-schema", schema, path)
        assert done.returncode == 0, done.stdout
    assert not any("${{" in each.get("run", "") for each in ACTION["runs"]["steps"])


def test_the_action_annotates_writes_reports_and_fails(command):
    inputs = {"paths": "my games\nsound\n", "args": "--engine search\n--seed 1", "sarif": "a b.sarif", "junit": "j.xml"}
    done, outputs = step("check", {"steps.install.outputs.command": command}, strict="true", **inputs)
    assert (done.returncode, outputs) == (1, {"exit-code": "1"})
    assert done.stdout.startswith("::error file=my games/")
    assert "Café (sound/game.rules)" in done.stdout
    assert json.loads(Path("a b.sarif").read_text())["runs"][0]["results"]
    assert junitparser.JUnitXml.fromfile("j.xml").failures == 1


def test_the_inputs_of_the_action_are_never_shell_code(command):
    known = {"steps.install.outputs.command": command}
    done, _ = step("check", known, paths="$(touch made)\n--help")
    assert done.returncode == 2
    assert "there is no file `$(touch made)`" in done.stderr
    assert step("check", known, strict="yes")[0].returncode == 2


def test_the_gitlab_recipe_leaves_its_report(command):
    job = yaml.safe_load(RECIPES[".gitlab-ci.yml"])["rules-check"]
    done = run("sh", "-c", job["script"][-1], PATH=f"{command.parent}:{os.environ['PATH']}")
    assert done.returncode == 2
    assert junitparser.JUnitXml.fromfile(job["artifacts"]["reports"]["junit"]).errors == 1


def test_pre_commit_takes_the_hooks_and_the_recipe(tmp_path):
    config = write(".", RECIPES[".pre-commit-config.yaml"], ".pre-commit-config.yaml")
    hooks = ROOT / ".pre-commit-hooks.yaml"
    for arguments in (("validate-manifest", hooks), ("validate-config", config)):
        done = tool("pre_commit", *arguments, PRE_COMMIT_HOME=str(tmp_path / ".home"))
        assert done.returncode == 0, done.stdout
    used = yaml.safe_load(config.read_text())["repos"][0]["hooks"]
    assert {hook["id"] for hook in used} == {hook["id"] for hook in yaml.safe_load(hooks.read_text())}


@pytest.mark.slow
def test_the_action_installs_itself_and_runs_nothing_from_the_checkout():
    for module in ("venv", "pip", "verifier", "multiprocessing"):
        write(".", "open('ran', 'w')", f"{module}/__init__.py")
    done, outputs = step("install", {"steps.python.outputs.python-path": sys.executable})
    assert done.returncode == 0, done.stderr
    known = {"steps.install.outputs.command": outputs["command"]}
    done, _ = step("check", known, paths="sound\nmy games", args="--jobs 2")
    assert done.returncode == 1, done.stderr
    assert not Path("ran").exists()


@pytest.mark.slow
def test_pre_commit_try_repo(tmp_path_factory):
    shutil.rmtree("broken")
    write(".", Path("sound/game.rules").read_text("utf-8").replace("x += 1", "x+=1"), "sound/game.rules")
    assert run("sh", "-c", "git init -q && git add .").returncode == 0
    done = tool("pre_commit", "try-repo", ROOT, "--all-files", PRE_COMMIT_HOME=str(tmp_path_factory.mktemp("home")))
    assert done.returncode == 1
    assert "conflict:" in done.stdout, done.stdout
    assert "x += 1" in Path("sound/game.rules").read_text("utf-8")
