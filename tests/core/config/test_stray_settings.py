"""Settings in the folder that a command runs from are used or refused."""

import pytest

from tests.core.commands import check, config

FILES = {"validate.yaml": config(check("a")), "svc/src/app.txt": "1\n"}
LENS = "## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n| Smoke | passes | `a` |\n"


@pytest.mark.parametrize("command", ["run", "plan", "guard", "doctor", "init", "status"])
def test_a_config_on_the_way_to_the_root_is_refused(make_repo, command):
    repo = make_repo({**FILES, "svc/validate.yml": config(check("b", "false"))})
    ran = repo.validate(command, cwd="svc/src")
    assert ran.exit == 2 and "svc/validate.yml: would not be used" in ran.stderr


def test_a_lens_is_refused_until_the_root_names_it(make_repo):
    repo = make_repo({**FILES, "svc/quality.md": LENS})
    ran = repo.run(cwd="svc")
    assert ran.exit == 2 and "`quality: svc/quality.md`" in ran.stderr
    repo.write({"validate.yaml": config(check("a"), quality="svc/quality.md")})
    assert repo.run(cwd="svc").exit == 0


def test_a_config_that_is_given_as_the_manifest_is_used(make_repo):
    repo = make_repo({**FILES, "svc/validate.yaml": "checks: [{check_id: b, command: 'false'}]\n"})
    assert repo.run("--manifest", "validate.yaml", cwd="svc").finding(id="b")


def test_prose_and_a_workflow_of_the_same_name_are_no_settings(make_repo):
    others = {
        "svc/quality.md": "# Quality\n\nFine.\n",
        ".github/workflows/validate.yml": "on:\n",
    }
    repo = make_repo({**FILES, **others})
    assert [repo.run(cwd=cwd).exit for cwd in ("svc", ".github/workflows")] == [0, 0]


@pytest.mark.parametrize(
    ("text", "exit_code"),
    [
        ("- hosts: all\n  tasks: []\n", 0),
        ("kind: Policy\nspec: {checks: []}\n", 0),
        ("{{- if .Values.on }}\nkind: Job\n{{- end }}\n", 0),
        ("guard: strict\n", 2),
        ("checks: [\n", 2),
        ("chekcs: [{check_id: b}]\n", 2),
    ],
)
def test_a_config_is_told_from_another_tools_file_by_its_keys(make_repo, text, exit_code):
    repo = make_repo({**FILES, "svc/validate.yaml": text})
    assert repo.validate("plan", cwd="svc").exit == exit_code
