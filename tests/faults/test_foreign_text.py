"""What a check prints or a config names stays text, and stays in its folder."""

import base64
import html
import json
import urllib.parse

import pytest

from tests.core.commands import check, config

SECRET = "p4ss<w>&\"or'd/+" + "é-0042"
REPORT = """
import os, sys
from xml.sax.saxutils import quoteattr
said = quoteattr("saw " + os.environ["DB_PASSWORD"])
print(said[:1], os.environ["DB_PASSWORD"])
open(sys.argv[1], "w").write(
    f"<testsuite><testcase name={said}><failure message={said}/></testcase></testsuite>"
)
open(os.environ["VALIDATE_MEASURES"], "w").write("{0}={0}".format(os.environ["DB_PASSWORD"]))
"""


def test_a_secret_is_in_no_output_however_it_is_escaped(make_repo, tmp_path):
    leaks = check("a", "python3 report.py {out}/r.xml", reports=["{out}/r.xml"], inputs=["*"])
    lens = "## Gates\n|Dimension|Bar|How checked|\n|-|-|-|\n|Tests|all pass|`a`|\n"
    repo = make_repo({"validate.yaml": config(leaks), "report.py": REPORT, "quality.md": lens})
    summary = tmp_path / "summary.md"
    repo.env |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    repo.env["DB_PASSWORD"] = SECRET
    runs = repo.validate("run", "--base", "main"), repo.run("--base", "main")
    assert "saw ***" in runs[1].findings[0]["citation"]
    files = [summary, *(path for path in (repo.root / ".validate").rglob("*") if path.is_file())]
    for text in (*map(repr, runs), *(path.read_text() for path in files)):
        assert "0042" not in text


def test_a_secret_that_a_check_prints_encoded_is_masked(make_repo):
    spellings = [json.dumps(SECRET), urllib.parse.quote(SECRET, safe=""), html.escape(SECRET)]
    spellings.append(base64.b64encode(SECRET.encode()).decode())
    repo = make_repo({"validate.yaml": config(check("a", 'echo "$SAID"; false'))})
    repo.env |= {"DB_PASSWORD": SECRET, "SAID": "\n".join(spellings)}
    written = repo.run().findings[0]["citation"] + repo.read(".validate/results/a.log")
    assert [spelling for spelling in spellings if spelling.strip('"') in written] == []


@pytest.mark.parametrize(
    "keys",
    [
        {"check_id": "../escape"},
        {"check_id": "/tmp/escape"},
        {"check_id": ".."},
        {"cwd": "../"},
        {"cwd": "a/../../b"},
        {"reports": ["../r.xml"]},
        {"reports": ["/etc/hosts"]},
        {"reports": ["{out}/../../r.xml"]},
    ],
)
def test_a_name_that_points_outside_is_refused_at_its_line(make_repo, keys):
    repo = make_repo({"validate.yaml": config(check("a", "touch ran") | keys)})
    ran = repo.run()
    assert ran.exit == 2 and ran.json["errors"][0].startswith("validate.yaml:")
    assert not (repo.root / "ran").exists()


def test_a_report_cannot_have_a_file_from_outside_quoted(make_repo, tmp_path):
    (tmp_path / "private").write_text("nobody's business\n")
    file = '<file name="{}"><error line="1" severity="error" message="m" source="r"/></file>'
    names = (tmp_path / "private", "../private", "link")
    report = f"<checkstyle>{''.join(map(file.format, names))}</checkstyle>"
    copies = check("a", "cp report {out}/r.xml", reports=["{out}/r.xml"])
    repo = make_repo({"validate.yaml": config(copies), "report": "<checkstyle/>"})
    (repo.root / "link").symlink_to(tmp_path / "private")
    repo.write({"report": report})
    ran = repo.validate("run")
    assert ran.exit == 1
    assert "business" not in ran.stdout + repo.read(".validate/report.html")
