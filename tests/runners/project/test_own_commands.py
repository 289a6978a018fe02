"""Scripts, targets and hooks that no tool of ours stands for."""

import pytest

from tests.runners.project.calc import CALC, COMMENTED
from validate_core.testing import require_tools

NO_TABS = "#!/bin/sh\n! grep -n TODO calc.py /dev/null\n"
TODO = {"calc.py": "def add(a, b):\n    return a + b  # TODO\n"}
HOOKS = """
    repos:
      - repo: local
        hooks:
          - {id: no-todo, name: no-todo, entry: TODO, language: pygrep, files: '\\.py$'}
          - {id: spaces, name: spaces, entry: sed -i 's/ *$//', language: system, files: '\\.txt$'}
"""


def test_a_target_is_judged_by_its_exit_code_and_an_old_failure_is_a_note(make_repo):
    makefile = "lint:\n\t./no-todo\n\ttouch written.py\n"
    repo = make_repo(CALC | {"Makefile": makefile, "no-todo": NO_TABS})
    repo.commit(TODO)

    ran = repo.run()

    assert ran.finding(id="lint")["location"] == "calc.py:2"
    assert "judged by its exit code" in repo.result("lint")["summary"]
    assert not repo.git("status", "--porcelain")

    repo.git("branch", "-f", "main")
    repo.commit({"calc.py": "# Sums.\n" + TODO["calc.py"]})
    assert repo.run().exit == 0

    repo.commit({"calc.py": "# TODO more\n" + TODO["calc.py"]})
    assert repo.run().finding(id="lint")["location"] == "calc.py:1"


def test_removing_a_target_does_not_get_past_it(make_repo):
    repo = make_repo(CALC | {"Makefile": "lint:\n\t./no-todo\n", "no-todo": NO_TABS})
    repo.commit(TODO | {"Makefile": "lint:\n\t@echo skipped\n"})

    assert "is no longer run" in repo.run().finding(rule="check-removed")["citation"]


def test_make_test_runs_where_no_runner_knows_the_language(make_repo):
    test = '#!/bin/sh\n[ "$(sh greet.sh)" = hello ]\n'
    repo = make_repo({"Makefile": "test:\n\t./t\n", "t": test, "greet.sh": "echo hello\n"})
    repo.commit({"greet.sh": "echo  hello\n"})
    assert repo.run().exit == 0

    repo.commit({"greet.sh": "echo goodbye\n"})
    assert repo.run().finding(id="make-test")["kind"] == "check-failed"


def test_a_step_that_may_publish_is_never_run(make_repo, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\ngit push\n"
    workflow = "on: pull_request\njobs: {a: {steps: [{run: make check}, {run: ./go.sh}]}}\n"
    files = {
        "Makefile": "check:\n\t./go.sh\n",
        "go.sh": script,
        ".github/workflows/a.yml": workflow,
    }
    files |= {"go.sh": '#!/bin/sh\n"$(dirname "$0")/inner.sh"\n', "inner.sh": script}
    repo = make_repo(CALC | files)
    repo.commit(COMMENTED)

    assert repo.run().exit == 0
    assert not (tmp_path / "ran").exists()


def test_a_program_that_the_machine_lacks_is_named_in_the_verdict(make_repo):
    repo = make_repo(CALC | {"Makefile": "lint:\n\tno-such-linter .\n"})
    repo.commit(COMMENTED)

    (note,) = repo.run().notes

    assert note["location"] == "Makefile:1"
    assert "no-such-linter is not installed" in note["citation"]


@pytest.fixture
def hooked(make_repo, tmp_path):
    require_tools("pre-commit")

    def make(config):
        files = {".pre-commit-config.yaml": config, "notes.txt": "old \n\none\n"}
        repo = make_repo(CALC | files)
        repo.env["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
        return repo

    return make


def test_a_hook_runs_in_a_copy_and_what_it_rewrites_is_a_finding(hooked):
    repo = hooked(HOOKS)
    repo.write(TODO | {"notes.txt": "old \n\none\ntwo  \n"})

    ran = repo.run("--only", "pre-commit")

    found = {each["location"]: each for each in ran.findings if each["id"] == "pre-commit"}
    assert found.keys() == {"calc.py:2", "notes.txt:4"}
    assert found["notes.txt:4"]["citation"].endswith("+two")
    assert repo.read("notes.txt").endswith("two  \n")


def test_hooks_that_cannot_be_fetched_are_a_note_here_and_no_verdict_in_ci(hooked):
    repo = hooked("repos: [{repo: 'http://127.0.0.1:1/hooks', rev: v1, hooks: [{id: tidy}]}]\n")
    repo.env["no_proxy"] = "127.0.0.1"
    repo.commit(COMMENTED)

    ran = repo.run()
    assert ran.exit == 0
    assert "tidy were not run" in ran.notes[0]["citation"]

    repo.env["GITLAB_CI"] = "true"
    assert repo.run().exit == 3


def test_a_command_gets_the_base_the_changed_files_and_the_tokens_that_the_base_names(make_repo):
    command = 'echo "$VALIDATE_BASE $(cat "$VALIDATE_CHANGED") ${GH_TOKEN:+a}${GL_TOKEN:+b}"; false'
    config = f"detect: false\nchecks:\n  - check_id: show\n    command: |\n      {command}\n"
    repo = make_repo({"validate.yaml": f"{config}pass_env: [GH_TOKEN]\n", "gone.txt": "1"})
    repo.commit({"validate.yaml": f"{config}pass_env: [GH_TOKEN, GL_TOKEN]\n", "gone.txt": None})
    repo.env |= {"GH_TOKEN": "made-up-token-1", "GL_TOKEN": "made-up-token-2"}

    citation = repo.run().finding(id="show")["citation"]

    assert citation.endswith(f"{repo.git('rev-parse', 'main')} validate.yaml a")


def test_a_target_keeps_the_step_that_makes_what_it_compares(make_repo):
    makefile = (
        "check: generate\n\tgit diff --exit-code out.txt\ngenerate:\n\tsort in.txt -o out.txt\n"
    )
    repo = make_repo({"Makefile": makefile, "in.txt": "a\n", "out.txt": "a\n"})
    repo.write({"in.txt": "b\n", "out.txt": "b\n"})
    assert repo.run().exit == 0

    repo.write({"in.txt": "c\n"})
    assert repo.run().finding(id="check")["location"] == "out.txt"
    assert repo.read("out.txt") == "b\n"


def test_old_findings_are_noted_only_in_the_files_that_the_change_touches(make_repo):
    files = {"a.py": "print(one)\n", "b.py": "print(two)\n", "validate.yaml": CALC["validate.yaml"]}
    repo = make_repo(files)
    repo.commit({"a.py": "# Prints.\nprint(one)\n", "other.toml": ""})

    assert [note["location"] for note in repo.run().notes] == ["a.py:2"]
    assert len(repo.result("ruff")["diagnostics"]) == 2
