"""Secrets in any file. Each is made as the test runs, so that none is committed."""

import base64
import hashlib
import json
import sys
from pathlib import Path

import pytest

from tests.plugins.guard.guarding import blocked
from tests.runners.lint.checks import lens, planned
from tests.runners.lint.real_tools import declaring, found, places, with_programs


def drawn(seed, length=32):
    letters = base64.b64encode(hashlib.shake_256(seed.encode()).digest(2 * length)).decode()
    return letters.replace("+", "").replace("/", "")[:length]


def token(seed):
    return "ghp" + "_" + drawn(seed, 36)


def private_key(body):
    title = "RSA PRIVATE" + " KEY-----"
    return f"-----BEGIN {title}\n{body}\n-----END {title}\n"


def written(repo, ran):
    """All that a run printed, and all that it stored."""
    files = (path for path in (repo.root / ".validate").rglob("*") if path.is_file())
    return ran.stdout + ran.stderr + "".join(path.read_text(errors="replace") for path in files)


HARMLESS = {
    "package-lock.json": f'{{"js-tokens": {{"integrity": "sha512-{drawn("a", 86)}=="}}}}\n',
    ".env.example": f"API_KEY=your-key-here\nSECRET={drawn('b')}\nTOKEN=ghp_{'x' * 36}\n",
    "docs/aws.md": "AKIA" + "IOSFODNN7EXAMPLE\n" + private_key("..."),
    "tests/users.yml": f"password: test\nsecret: {drawn('c')}\n",
    "settings.yml": f"""\
        token: ${{{{ secrets.RELEASE_TOKEN_2024 }}}}
        password: correct-horse-battery-staple
        secret: projects/shop2/secrets/stripeKeyV2
        commit: {hashlib.sha1(b"d").hexdigest()}
        public_key: {drawn("e")}
        next_page_token: {drawn("f")}
        url: postgres://user:password@localhost/db
    """,
}


def test_secrets_are_found_in_any_file_and_never_written(make_repo):
    repo = make_repo(lens("Secrets", "none") | {"old.ini": f"[a]\ntoken = {drawn('old')}\n"})
    leaks = {
        "deploy.env": f"A=1\nUPLOAD={token('1')}\n",
        "tests/login.txt": f"{token('2')}\n",
        "server.pem": private_key(drawn("3", 64)),
        "app.json": f'{{"clientSecret": "{drawn("4")}"}}\n',
        "compose.yml": f"db: postgres://app:{drawn('5', 20)}@db/app\n",
        "run.ps1": f'$ApiKey = "{drawn("6")}"\n'.encode("utf-16"),
    }
    repo.write(HARMLESS | leaks)
    ran = repo.validate("run", "--verbose")
    assert ran.exit == 1
    assert found(repo, "secret-scan") == {
        ("deploy.env:2", "secret/token"),
        ("tests/login.txt:1", "secret/token"),
        ("server.pem:1", "secret/private-key"),
        ("app.json:1", "secret/random-value"),
        ("compose.yml:1", "secret/random-value"),
        ("run.ps1:1", "secret/random-value"),
    }
    measures = repo.result("secret-scan")["measures"]
    assert (measures["secrets"], measures["new_secrets"]) == (7, 6)
    text = written(repo, ran)
    assert [seed for seed in ("old", *"123456") if drawn(seed, 16) in text] == []


def test_what_the_project_allows_is_honoured_but_a_new_allowance_is_tried(make_repo):
    def baseline(*seeds):
        rows = [{"hashed_secret": hashlib.sha1(drawn(s).encode()).hexdigest()} for s in seeds]
        return {".secrets.baseline": json.dumps({"results": {"b.env": rows}}, indent=2)}

    base = {
        "a.env": f"A={token('1')} # pragma: allowlist secret\n",
        "b.env": f"SECRET={drawn('2')}\n",
    }
    repo = make_repo(lens("Security", "no hardcoded credentials") | base | baseline("2"))
    repo.write({"notes.txt": "Hello\n"})
    assert repo.run().exit == 0
    repo.write({"c.env": f"# gitleaks:allow C={token('3')}\n"})
    repo.write({"b.env": f"SECRET={drawn('2')}\nTOKEN={drawn('4')}\n"} | baseline("2", "4"))
    assert sorted(blocked(repo.run()).values()) == ["exclusion-added", "suppression-added"]
    assert drawn("3", 16) not in written(repo, repo.validate("run"))


def test_a_secret_is_one_security_finding(make_repo):
    repo = make_repo(lens("Security", "no high findings"))
    repo.write({"deploy.env": f"A={token('1')}\n", "app.js": f"const a = '{token('2')}';\n"})
    assert repo.run().exit == 1
    assert places(repo, "secret-scan") == {"deploy.env:1"}
    assert places(repo, "semgrep") == {"app.js:1"}


def test_which_rows_ask_for_it(make_repo):
    asking = [
        "Secret scanning | 0 leaks",
        "Security | no API keys or tokens committed",
        "Security | no hard-coded passwords",
        "Secrets | no secrets in the repository",
    ]
    others = ["Memory | no leaks", "Tokens | none hardcoded", "Secrets | none in the logs"]
    rows = "".join(f"| {row} | |\n" for row in asking + others)
    table = f"## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n{rows}"
    repo = make_repo({"quality.md": table})
    repo.write({"a.txt": "a\n"})
    bindings = repo.validate("plan", "--json").json["bars"]
    assert [each["measures"] for each in bindings] == [["secrets"]] * 4 + [[]] * 3


@pytest.mark.parametrize("settings", [{}, {".gitleaks.toml": "[extend]\nuseDefault = true\n"}])
def test_gitleaks_answers_where_the_project_uses_it(make_repo, settings):
    repo = with_programs(make_repo(lens("Secrets", "none") | settings), "gitleaks")
    repo.write({"a.txt": "a\n"})
    assert set(planned(repo, "lint")) == {"gitleaks" if settings else "secret-scan"}


def test_detect_secrets_leaves_its_baseline_alone(make_repo):
    repo = make_repo(declaring("detect-secrets") | {"a.yml": "password: hunter2\n"})
    baseline = repo.command(
        str(Path(sys.executable).with_name("detect-secrets")), "scan", "--no-verify"
    ).stdout
    repo.write({".secrets.baseline": baseline})
    repo.write({"b.yml": "password: hunter3\n"})
    repo.run()
    assert found(repo, "detect-secrets") == {("b.yml:1", "secret/secret-keyword")}
    assert repo.read(".secrets.baseline") == baseline
