"""The action's, the template's and the hook's own steps, on a clone as each system makes it."""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.core.commands import SUITE, config, suite
from tests.support import PROJECT
from validate_core.testing import require_tools

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
STEPS = {step.get("name"): step for step in ACTION["runs"]["steps"]}
TEMPLATE = yaml.safe_load((PROJECT / ".gitlab/validate.gitlab-ci.yml").read_text())[".validate"]
FILES = {
    "validate.yaml": config(suite()),
    "suite": SUITE,
    "cases/old.sh": "false",
    "cases/fine.sh": "true",
}


@pytest.fixture
def checkout(make_repo, forge):
    """A shallow, detached clone of a pull request into `release`, which has moved on."""
    repo = make_repo(FILES, branch="release")
    repo.commit({"released": "1\n"})
    repo.base = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-q", "-b", forge.branch)
    repo.commit({"mine": "1\n"})
    repo.commit({"mine": "2\n"})
    repo.git("checkout", "-q", "release")
    repo.commit({"theirs": "1\n"})
    clone = repo.root.with_name("clone")
    repo.git("clone", "-q", "--depth=1", "-b", forge.branch, f"file://{repo.root}", str(clone))
    repo.root = clone
    repo.git("checkout", "-q", "--detach")
    return repo


def script(repo, text, **env):
    repo.env |= env
    return repo.command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", text)


def changed(repo):
    assert not (repo.root / "pwned").exists()
    return json.loads(repo.read(".validate/scope.json"))["files"]


def inherited_failure(repo):
    return json.loads(repo.read(".validate/verdict.json"))["findings"][0]["fingerprint"]


@pytest.mark.parametrize("event_name", ["pull_request", "merge_group"])
def test_the_action_finds_the_base_and_honours_a_reviewer(checkout, forge, tmp_path, event_name):
    (tmp_path / "validate").symlink_to(sys.prefix)
    queued = {"base_sha": checkout.base, "head_ref": "refs/heads/gh-readonly-queue/release/pr-7-1f"}
    is_queued = event_name == "merge_group"
    (tmp_path / "event.json").write_text(json.dumps({event_name: queued | {"number": 7}}))
    checkout.env |= forge.env() | {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_BASE_REF": "" if is_queued else "release",
        "GITHUB_HEAD_REF": "" if is_queued else forge.branch,
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "RUNNER_TEMP": str(tmp_path),
    }
    base = "refs/heads/release" if is_queued else "release"
    assert script(checkout, STEPS["Fetch the base"]["run"], BASE=base).exit == 0
    assert checkout.validate("ci", "branch").stdout == f"{forge.branch}\n"
    assert script(checkout, STEPS["Validate"]["run"], COMMAND="run", ARGS="").exit == 1
    assert changed(checkout) == ["mine"]

    accept = f"/validate accept {inherited_failure(checkout)} old; $(touch pwned)"
    forge.comment("issues/7", "reviewer", accept)
    assert script(checkout, STEPS["Validate"]["run"], ARGS="--no-cache\n--all").exit == 0
    assert changed(checkout) == ["mine"]
    assert "reviewer: old;" in checkout.read(".validate/report.md")
    assert (tmp_path / "output").read_text() == "exit-code=1\nexit-code=0\n"


def test_the_gitlab_job_finds_the_base_and_honours_a_reviewer(checkout, forge):
    checkout.git("fetch", "-q", "--unshallow")
    checkout.env |= forge.env("gitlab") | {
        "tools": sys.prefix,
        "GITLAB_CI": "true",
        "CI_DEFAULT_BRANCH": "main",
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": forge.branch,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "release",
        "VALIDATE_COMMAND": TEMPLATE["variables"]["VALIDATE_COMMAND"],
        "VALIDATE_ARGS": TEMPLATE["variables"]["VALIDATE_ARGS"],
    }
    assert script(checkout, TEMPLATE["script"][-1]).exit == 1
    assert changed(checkout) == ["mine"]
    kept = [*TEMPLATE["artifacts"]["paths"], *TEMPLATE["artifacts"]["reports"].values()]
    assert all((checkout.root / name).is_file() for name in kept)
    accept = f"/validate accept {inherited_failure(checkout)} old"
    forge.comment("merge_requests/7", "reviewer", accept)
    assert script(checkout, TEMPLATE["script"][-1]).exit == 0


def test_the_gitlab_job_keeps_its_cache_out_of_the_checks_way(make_repo):
    tidy = {"check_id": "tidy", "command": '[ -z "$(git ls-files --others)" ]'}
    repo = make_repo({"validate.yaml": config(tidy), ".validate/smoke.sh": "true\n"})
    repo.git("remote", "add", "origin", str(repo.root))
    repo.write({".validate/cache/types/meta.json": "{}"})
    repo.env |= TEMPLATE["variables"] | {
        "tools": sys.prefix,
        "CI_DEFAULT_BRANCH": "main",
        "CI_PROJECT_DIR": str(repo.root),
        "VALIDATE_CACHE_DIR": f"{repo.root}/.validate/cache",
    }
    assert script(repo, TEMPLATE["script"][-1]).exit == 0
    assert repo.read(".validate/cache/types/meta.json") == "{}"
    assert repo.git("status", "--porcelain") == ""


def test_no_expression_is_pasted_into_a_script():
    assert [step["name"] for step in STEPS.values() if "${{" in step.get("run", "")] == []


def test_the_workflows_and_the_actions_steps_pass_actionlint(make_repo):
    require_tools("actionlint")
    examples = (PROJECT / "docs/examples/ci").glob("github*.yml")
    flows = {p.name: p.read_text().replace("OWNER/validate@main", "./") for p in examples}
    # actionlint reads only an action's inputs, so its steps are linted as a job's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    flows["steps.yml"] = yaml.dump(
        {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}
    )
    files = {f".github/workflows/{name}": text for name, text in flows.items()}
    ran = make_repo({"action.yml": yaml.dump(ACTION), **files}).command("actionlint", "-verbose")
    assert ran.exit == 0, ran
    assert "Linting 3 files" in ran.stderr


def test_the_pre_commit_hook_runs_the_projects_tests_in_the_projects_environment(make_repo):
    require_tools("pre-commit")
    manifest = PROJECT / ".pre-commit-hooks.yaml"
    repo = make_repo({"test_a.py": "def test_a():\n    assert len('a') == 1\n"})
    assert repo.command("pre-commit", "validate-manifest", str(manifest)).exit == 0

    # As pre-commit makes it: an environment that has validate, but is not the project's.
    own = repo.root.with_name("py_env")
    assert repo.command(sys.executable, "-m", "venv", "--without-pip", str(own)).exit == 0
    (own / ".install_state_v2").touch()
    [packages] = own.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(
        "import site, sys; 'validate_core' in sys.orig_argv and "
        f"site.addsitedir({sysconfig.get_path('purelib')!r})\n"
    )
    for scanner in ("ruff", "semgrep"):
        (own / "bin" / scanner).symlink_to(Path(shutil.which(scanner)))
    repo.env |= {
        "PRE_COMMIT": "1",
        "VIRTUAL_ENV": str(own),
        "PATH": f"{own}/bin:{repo.env['PATH']}",
    }
    [hook] = yaml.safe_load(manifest.read_text())
    ran = repo.command("python", "-m", "validate_core", *hook["entry"].split()[1:])
    assert ran.exit == 0, ran
    assert repo.result("pytest")["measures"]["tests_passed"] == 1
