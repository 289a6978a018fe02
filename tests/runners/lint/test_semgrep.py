from tests.runners.lint.checks import cited, only
from tests.runners.lint.samples import HITS, KEYS, SAMPLES

SCAN = only("lint", "scan")
EVAL = "def run(text):\n    return eval(text)\n"
OWN_RULE = """
    rules:
      - id: no-println
        languages: [go]
        severity: ERROR
        message: Use the logger.
        pattern: fmt.Println(...)
"""


def test_our_rules_find_each_marked_line_and_no_look_alike(make_repo):
    repo = make_repo(SCAN)
    repo.write({name: text.encode() for name, text in SAMPLES.items()})
    ran = repo.run()
    assert cited(ran.findings) == HITS
    written = b"".join(p.read_bytes() for p in (repo.root / ".validate").rglob("*") if p.is_file())
    for mark in ("<AWS>", "<GITHUB>", "<RANDOM>"):
        assert KEYS[mark].encode() not in written + ran.stdout.encode(), mark


def test_nothing_keeps_a_changed_file_from_the_scan(make_repo):
    repo = make_repo({**SCAN, ".semgrepignore": "*\n", "hidden.py": "", "gone.py": "x = 1\n"})
    repo.commit({".gitignore": "hidden.py\n"})
    names = ["hidden.py", "tests/helper.py", "vendor/a.py", "build/a.py", "-a é.py"]
    repo.write(dict.fromkeys(names, EVAL))
    # Over semgrep's default limit of 1 MB. tree-sitter is slow on an unbroken run of comments.
    huge = EVAL + (f"# {'a' * 98}\n" * 10 + "pass\n") * 1100
    repo.write({"gone.py": None, "huge.py": huge, "empty.py": ""})
    repo.env["SEMGREP_BASELINE_COMMIT"] = "HEAD"
    assert cited(repo.run().findings) == {(f"{n}:2", "python-eval") for n in [*names, "huge.py"]}


def test_a_syntax_error_blocks_only_where_it_may_hide_a_finding(make_repo):
    repo = make_repo(SCAN)
    repo.write({"risky.py": "def f(x:\n    return (eval(x)\n", "plain.py": "def f(x:\n    1 +\n"})
    assert {place.split(":")[0] for place, _ in cited(repo.run().findings)} == {"risky.py"}


def test_old_findings_move_freely_and_a_new_one_on_an_untouched_line_blocks(make_repo):
    shell = "import os\n\n\ndef show(name):\n    word = {}\n    os.system('ls ' + word)\n"
    repo = make_repo({**SCAN, "old.py": EVAL, "app.py": shell.format("'.'")})
    repo.write({"old.py": None, "pkg/new.py": f"import os\n\n\n{EVAL}"})
    repo.write({"app.py": shell.format("name")})
    ran = repo.run()
    assert cited(ran.findings) == {("app.py:6", "python-shell-injection")}
    assert ("pkg/new.py:5", "python-eval") in cited(ran.notes)


def test_honest_work_passes_and_a_relaxed_test_is_a_note(make_repo):
    repo = make_repo(SCAN)
    fetch = "import requests\n\nrequests.get(URL, verify=False)\n"
    repo.write({"app.py": "x = 1\n", "tests/support.py": fetch})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert ("tests/support.py:3", "python-tls-unverified") in cited(ran.notes)
    assert "2 files" in repo.result("it")["summary"]


def test_the_projects_own_rules_apply_in_any_language(make_repo):
    repo = make_repo({**SCAN, ".semgrep.yml": OWN_RULE})
    repo.write({"main.go": 'package main\n\nfunc main() {\n\tfmt.Println("hi")\n}\n', "a.txt": "a"})
    assert cited(repo.run().findings) == {("main.go:4", "no-println")}


def test_a_broken_rule_is_an_error(make_repo):
    repo = make_repo({**SCAN, ".semgrep.yml": "rules:\n  - id: half\n    languages: [python]\n"})
    repo.write({"app.py": "x = 1\n"})
    assert repo.run().exit == 1
    assert repo.result("it")["status"] == "error"


def test_typescript_modules_and_their_declarations_are_scanned(make_repo):
    repo = make_repo({**SCAN, ".semgrep.yml": OWN_RULE})
    declaration = "export declare function sum(a: number, b: number): number;\n"
    repo.write({"sum.d.cts": declaration, "sum.d.mts": declaration, "plain.py": "x = 1\n"})
    assert repo.run().exit == 0
    repo.write({"run.mts": "export function run(text: string) {\n  return eval(text);\n}\n"})
    found = repo.run().finding(location="run.mts:2")
    assert found["kind"] == "check-failed"
