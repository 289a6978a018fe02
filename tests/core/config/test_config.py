import pytest

from tests.core.commands import check, config

ONE = "checks:\n  - check_id: a\n    command: 'true'\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("chekcs: []\n", 1, "`checks`"),
        (ONE + "    timout: 3\n", 4, "`timeout`"),
        (ONE + "    timeout: soon\n", 4, "must be a number"),
        (ONE + "    command: 'false'\n", 4, "repeated"),
        (ONE + "  - check_id: A\n    command: x\n", 4, "repeated"),
        (ONE + "    needs: [b]\n  - {check_id: b, command: x, needs: [a]}\n", None, "cycle"),
        (ONE + "    needs: [nothing]\n", 2, "is no check"),
        (ONE + "    runner: pyton\n", 2, "`python`"),
        (ONE + "    class: test\n", 4, "`tests`"),
        (ONE + "    cwd: ../elsewhere\n", 4, "inside the repository"),
        (ONE + "    reports: ['{out}/../../x.xml']\n", 4, "must be under"),
        ("checks:\n  - check_id: ../a\n    command: x\n", 2, "can't be a check_id"),
        ("checks:\n  - check_id: a\n", 2, "needs a `command`"),
        ("checks:\n  - check_id: a\n\tcommand: x\n", 3, "spaces, not tabs"),
        ("```yaml\n" + ONE + "```\n", 1, "code fence"),
        ("guard:\xa0strict\n" + ONE, 1, "no-break space"),
        (ONE + "\xa0\xa0\xa0\xa0timeout: 3\n", 4, "no-break space"),
        ("guard:strict\n" + ONE, 1, "space after the colon"),
        (ONE + "    gates: >= 80\n", 4, "in quotes"),
        (ONE + "    inputs: *.py\n", 4, "in quotes"),
        (ONE + "    install: echo note: none\n", 4, "in quotes"),
        (ONE + "    reports: [{out}/junit.xml]\n", 4, "in quotes"),
        ("quality: gone.md\n" + ONE, 1, "does not exist"),
        ("base: " + "[" * 200 + "]" * 200, 1, "limit of 100 levels"),
        (ONE + "---\n" + ONE, 4, "not valid YAML"),
    ],
)
def test_a_bad_config_is_exit_2_with_file_line_and_cause(make_repo, text, line, cause):
    ran = make_repo({"validate.yaml": text}).run()
    assert (ran.exit, ran.json["verdict"], ran.json["ok"]) == (2, None, False)
    assert f"validate.yaml:{line or ''}" in ran.json["errors"][0]
    assert cause in ran.stderr


TYPED = "# café\nchecks:\n  - check_id: a\n    command: |\n      echo é\n      exit 3\n"


@pytest.mark.parametrize(
    "saved",
    [
        TYPED.encode("utf-8-sig"),
        TYPED.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + TYPED.encode("utf-16-be"),
        TYPED.replace("\n", "\r").encode(),
    ],
)
def test_a_config_is_read_however_it_was_saved(make_repo, saved):
    ran = make_repo({"validate.yaml": saved}).run()
    assert ran.finding(id="a")["citation"] == "exit 3\né"


def test_an_encoding_that_we_do_not_read_is_refused_at_its_line(make_repo):
    ran = make_repo({"validate.yaml": TYPED.encode("cp1252")}).run()
    assert ran.exit == 2
    assert "validate.yaml:1" in ran.stderr


def test_growing_aliases_are_refused(make_repo):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    ran = make_repo({"validate.yaml": "\n".join(["a0: &a0 [x]", *levels])}).run()
    assert ran.exit == 2
    assert "aliases grow" in ran.stderr


def test_a_manifest_plans_nothing_else_and_a_plan_is_one(make_repo, tmp_path):
    repo = make_repo({"validate.yaml": config(check("own", "false")), "app.py": "x = 1\n"})
    manifest = tmp_path / "manifest.yaml"
    manifest.write_text(ONE)
    assert repo.run("--manifest", str(manifest)).json["checks"]["total"] == 1
    manifest.write_text(repo.read(".validate/plan/checks.yaml"))
    assert repo.run("--manifest", str(manifest)).exit == 0
