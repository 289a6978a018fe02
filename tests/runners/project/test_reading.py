"""What `validate plan` takes from each kind of file."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.runners.project.calc import CALC, COMMENTED, plan_of
from validate_core.api import Tree
from validate_runners.common.own_checks import reader


def planned(make_repo, files):
    repo = make_repo(CALC | files)
    repo.commit(COMMENTED)
    return plan_of(repo)


def test_tox_gives_commands_variables_scopes_and_versions(make_repo):
    tox = """
        [base]
        files = calc.py tests
        [testenv]
        setenv =
            PYTHONPATH = {toxinidir}/lib
            PIP_NO_CACHE_DIR = 1
            old: LEGACY = 1
            SCRATCH = {envtmpdir}
        commands =
            coverage run -m pytest -W error --cov calc \\
                --basetemp={envtmpdir} {posargs:tests}
        [testenv:lint]
        deps =
            -r lint.txt
            flake8-bugbear
        commands =
            flake8 --max-line-length 99 {[base]files}
            - pylint calc.py
            check-manifest
        [testenv:format]
        commands = black .
        [testenv:release]
        commands = bandit calc.py
    """
    checks, not_run = planned(make_repo, {"tox.ini": tox, "lint.txt": "flake8==7.1.1  # pinned\n"})

    assert checks["pytest"]["options"] == {
        "args": "-W error tests",
        "env": "'PYTHONPATH=$VALIDATE_ROOT/lib'",
    }
    assert checks["flake8"]["options"]["paths"] == "calc.py tests"
    assert checks["flake8"]["options"]["args"] == "--max-line-length 99"
    assert checks["flake8"]["options"]["packages"] == "flake8==7.1.1 flake8-bugbear"
    assert checks["flake8"]["origin"] == "tox.ini:17"
    assert checks.keys().isdisjoint({"pylint", "black", "bandit"})
    assert list(not_run) == ["check-manifest"]


def test_tox_in_toml_takes_the_version_from_a_dependency_group_and_its_lock(make_repo):
    pyproject = """
        [dependency-groups]
        base = ["mypy", "types-requests"]
        typing = [{include-group = "base"}]
        [tool.tox.env.typing]
        dependency_groups = ["typing"]
        commands = [["mypy", "--strict", {replace = "posargs", default = ["calc.py"]}]]
    """
    lock = '[[package]]\nname = "mypy"\nversion = "1.11.2"\n'
    checks, _ = planned(make_repo, {"pyproject.toml": pyproject, "uv.lock": lock})

    assert checks["mypy"]["options"] == {
        "args": "--strict",
        "paths": "calc.py",
        "packages": "mypy==1.11.2 types-requests",
    }


def test_nox_is_read_and_never_imported(make_repo):
    noxfile = """
        import nox
        raise SystemExit("imported")
        PATHS = ["calc.py", "tests"]

        @nox.session(name="lint")
        def anything(session):
            session.install("isort==5.13.2")
            session.run("isort", "--check", *PATHS, *session.posargs)

        @nox.session
        def tests(session):
            session.run("pytest", "--doctest-modules", env={"MODE": "fast"})
    """
    checks, _ = planned(make_repo, {"noxfile.py": noxfile})

    assert checks["isort"]["options"] == {"paths": "calc.py tests", "packages": "isort==5.13.2"}
    assert checks["isort"]["origin"] == "noxfile.py:8"
    assert checks["pytest"]["options"] == {"args": "--doctest-modules", "env": "MODE=fast"}


def test_a_known_hook_is_its_tool_at_the_pinned_version_and_others_go_to_pre_commit(make_repo):
    config = """
        exclude: ^vendor/
        repos:
          - repo: https://example.com/ruff-pre-commit
            rev: 0123456789abcdef  # frozen: v0.9.1
            hooks:
              - {id: ruff, args: [--fix, --select, I], files: ^calc}
          - repo: https://example.com/hooks
            rev: v1.0.0
            hooks:
              - id: tidy
              - id: no-commit-to-branch
              - {id: slow, stages: [manual]}
              - id: lint-docker
          - repo: local
            hooks:
              - {id: tests, name: tests, entry: pytest, language: system}
    """
    checks, not_run = planned(make_repo, {".pre-commit-config.yaml": config})

    ruff = checks["ruff"]["options"]
    assert (ruff["packages"], ruff["args"]) == ("ruff==0.9.1", "--select I")
    assert json.loads(ruff["hook"]) == {"include": ["^calc"], "exclude": ["^vendor/"]}
    assert checks["pre-commit"]["options"] == {"hooks": "tidy"}
    assert not_run == {"lint-docker": "it needs Docker"}


def test_a_workflow_gives_only_checks_and_only_those_of_a_pull_request(make_repo):
    workflow = """
        on: {pull_request: {}, push: {tags: ["*"]}}
        jobs:
          lint:
            runs-on: ubuntu-latest
            steps:
              - run: pip install black==24.1.0
              - run: |
                  echo "${{ github.sha }}"
                  uv run --frozen python -m black --check calc.py
                  flake8 . --exit-zero
              - run: make style
              - run: ./scripts/check-links.py
              - run: bandit calc.py
                continue-on-error: true
          ship:
            if: startsWith(github.ref, 'refs/tags')
            steps:
              - run: pylint calc.py
          database:
            services: {db: {image: postgres}}
            steps:
              - run: mypy calc.py
    """
    makefile = "TOOL = $(RUN) codespell\nRUN = uvx\nstyle:\n\t@$(TOOL) -L nd\n\t./check-upload\n"
    release = "on: {push: {tags: ['*']}}\njobs: {a: {steps: [{run: isort --check .}]}}\n"
    folder = ".github/workflows"
    files = {f"{folder}/ci.yml": workflow, f"{folder}/release.yml": release, "Makefile": makefile}
    checks, not_run = planned(make_repo, files)

    assert checks["black"]["options"] == {"paths": "calc.py", "packages": "black==24.1.0"}
    assert checks["black"]["origin"] == f"{folder}/ci.yml:9"
    assert checks["codespell"]["options"]["args"] == "-L nd"
    assert checks.keys().isdisjoint({"flake8", "bandit", "pylint", "isort", "mypy"})
    assert "publish" in not_run["./check-upload"]
    assert "doesn't know" in not_run["./scripts/check-links.py"]
    assert "service container" in not_run["mypy calc.py"]


def test_gitlab_jobs_and_just_recipes_are_followed(make_repo):
    pipeline = """
        .python:
          before_script: [pip install flake8==7.0.0]
        lint:
          extends: .python
          script: [just tidy-up]
        pages:
          stage: deploy
          script: [black --check .]
    """
    justfile = 'files := "calc.py"\n\ntidy-up:\n    flake8 {{files}}\n'
    checks, _ = planned(make_repo, {".gitlab-ci.yml": pipeline, "justfile": justfile})

    assert checks["flake8"]["options"] == {"paths": "calc.py", "packages": "flake8==7.0.0"}
    assert "black" not in checks


def test_what_only_make_can_work_out_is_no_command(make_repo):
    makefile = "BIN = $(shell go env X)/bin\nlint:\n\t$(BIN)/flake8 $(shell git ls-files) -j 1\n"
    checks, not_run = planned(make_repo, {"Makefile": makefile})

    assert "paths" not in checks["flake8"]["options"]
    assert not not_run


def test_a_type_checker_that_the_project_does_not_run_is_an_editors(make_repo):
    files = {"pyrightconfig.json": "{}", "Makefile": "types:\n\tmypy calc.py\n"}
    checks, _ = planned(make_repo, files)

    assert "mypy" in checks and "pyright" not in checks


def test_a_test_scripts_reporting_options_are_left_out(make_repo):
    tox = "[testenv]\ncommands = coverage run ./runtests.py --testrunner xmlrunner.Runner -v 2\n"
    checks, _ = planned(make_repo, {"tox.ini": tox, "runtests.py": "import django\n"})

    assert checks["django"]["command"] == "python ./runtests.py -v 2"


def test_each_use_that_checks_something_more_is_a_check(make_repo):
    runs = ("flake8 --select=E9", "flake8", "mypy .", "mypy --platform win32 .", "black -l 99 .")
    steps = [{"run": run, "shell": ""} for run in runs]
    workflow = json.dumps({"on": "push", "jobs": {"a": {"steps": steps}}})
    checks, _ = planned(make_repo, {".github/workflows/ci.yml": workflow})

    assert checks.keys() == {"scan", "pytest", "ruff", "flake8", "flake8-2", "mypy"}


def test_go_and_cargo_get_the_flags_of_the_broadest_command(make_repo):
    makefile = (
        "test:\n\tgo test -v -tags db ./...\n"
        "\tcargo test --no-default-features\n\tcargo test -v --all-features\n"
    )
    files = {
        "go.mod": "module a\n",
        "a_test.go": "package a\n\nfunc TestA(t *testing.T) {}\n",
        "Cargo.toml": '[package]\nname = "a"\n',
        "src/lib.rs": "#[test]\nfn a() {}\n",
    }
    checks, _ = plan_of(make_repo(files | {"Makefile": makefile}))

    assert checks["go-test"]["options"] == {"args": "-tags=db ./..."}
    assert checks["cargo-test"]["options"] == {"args": "--all-features"}

    for command, left in (("cargo test", {"go-test"}), ("./ci", set())):
        config = f"checks: [{{check_id: own, class: tests, command: {command}}}]\n"
        checks, _ = plan_of(make_repo(files | {"validate.yaml": config}))
        assert checks.keys() & {"go-test", "cargo-test"} == left


def test_a_formatter_that_the_pipeline_leaves_out_is_for_editors(make_repo):
    pyproject = '[dependency-groups]\ndev = ["black"]\n[tool.black]\nline-length = 99\n'
    workflow = "on: pull_request\njobs: {a: {steps: [{run: pytest}]}}\n"
    files = {"pyproject.toml": pyproject}

    assert "black" in planned(make_repo, files)[0]
    assert "black" not in planned(make_repo, files | {".github/workflows/a.yml": workflow})[0]


def test_a_step_that_installs_the_newest_tool_does_not_get_an_old_pin(make_repo):
    tox = "[testenv:lint]\ndeps = flake8\ncommands = flake8\n"
    checks, _ = planned(make_repo, {"tox.ini": tox, "dev-requirements.txt": "flake8==4.0.1\n"})

    assert checks["flake8"]["options"] == {"packages": "'flake8>=0'"}


def test_settings_that_are_left_over_plan_nothing(make_repo):
    checks, _ = planned(make_repo, {"setup.cfg": "[flake8]\nmax-line-length = 60\n[isort]\n"})

    assert checks.keys() == {"scan", "pytest", "ruff"}


def test_a_file_that_cannot_be_read_is_named_and_the_others_still_count(make_repo):
    files = {".github/workflows/ci.yml": "on: [push\n", "Makefile": "lint:\n\tflake8\n"}
    repo = make_repo(CALC | files)
    repo.commit(COMMENTED)

    shown = repo.validate("plan").stdout

    assert "Makefile:1 runs `flake8`, in `make lint`" in shown
    assert ".github/workflows/ci.yml:2" in shown and "not valid YAML" in shown


PIECES = st.sampled_from(
    [
        *(
            "[testenv]\n",
            "[testenv:lint]\n",
            "commands =",
            "deps =",
            "{[testenv]commands}",
            "{",
            "}",
        ),
        *(
            "lint:",
            "check: lint",
            "\n\t",
            "\n  ",
            "\n",
            "make lint",
            "$(A)",
            "A = $(A)$(A)",
            " && ",
        ),
        *(
            "flake8 ",
            "uv run ",
            "--with",
            "npm run lint",
            "cd ..",
            "'",
            '"',
            "\\\n",
            "- ",
            "|",
            "$",
        ),
        *(
            "on: push\n",
            "jobs:",
            "steps:",
            "run: ",
            "repos:",
            "hooks:",
            "id: ",
            "script:",
            "[",
            "]",
        ),
    ]
)


@given(st.lists(PIECES, max_size=25).map("".join))
def test_no_text_breaks_the_reader(text):
    names = ("tox.ini", "Makefile", "justfile", "noxfile.py", ".pre-commit-config.yaml")
    files = dict.fromkeys((*names, ".gitlab-ci.yml", ".github/workflows/a.yml"), text)
    files["package.json"] = json.dumps({"scripts": {"lint": text}})
    tree = Tree(dict.fromkeys(files, "100644 0"), lambda path: files[path].encode())

    assert all(step.words and step.place.path in files for step in reader.read(tree).steps)
