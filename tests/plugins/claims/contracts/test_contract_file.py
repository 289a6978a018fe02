"""How a contract is read, and what `--log` writes into it."""

import re

import pytest

from tests.plugins.claims.contracts.sprints import (
    FAILS,
    HOLDS,
    LOG_HEADER,
    PATH,
    contract,
    grade,
    sprint,
    statuses,
)
from tests.plugins.saving import SAVINGS

TEXT = contract(HOLDS, FAILS, threshold="45/100", iterations=5, log="| 1 | First | 0/100 | all |\n")
LEGEND = "\n### Methods\n\n- **unit**: a test\n\n| Method | Means |\n|-|-|\n| build | It builds |\n"

TYPINGS = {
    "colon-inside": [(r"\*\*: ", ":** ")],
    "plain-labels": [(r"\*\*", "")],
    "no-bullets": [(r"(?m)^- ", "")],
    "one-line": [(r"\n- \*\*(Max|Pass)", r" | **\1")],
    "wide-colon": [(r"\*\*: ", "**：")],
    "meta-table": [
        (r"- \*\*(.*)\*\*: (.*)", r"| \1 | \2 |"),
        ("## Meta\n", "## Meta\n\n| Key | Value |\n|-|-|"),
    ],
    "suffixes": [
        ("## Meta", "## Meta（元信息）"),
        ("Criteria", "Criteria 验收标准"),
        ("Log", "Log / Journal"),
    ],
    "numbered-headings": [("## ", "### 2. "), ("Acceptance Criteria", "✅ ACCEPTANCE CRITERIA")],
    "other-headings": [("## Meta", "## Terms"), ("## Sprint Log", "## History")],
    "no-break-spaces": [(r"(?m)^(##|-) ", "\\1\u00a0"), ("Pass T", "Pass\u00a0T")],
    "blank-rows": [(r"\| 2 \|", "| | | | |\n| 7 | | | [ ] |\n| 2 |"), (r"\Z", "| 2 | | | |\n")],
    "no-outer-pipes": [(r"(?m)^\| ?| ?\|$", "")],
    "columns-reordered": [(r"(?m)^\|([^|]*)\|([^|]*)\|([^|]*)\|", r"|\3|\1|\2|")],
    "two-tables": [
        (r"\| 2 \|", "\n### More\n\n| # | Criterion | Method | Status |\n|-|-|-|-|\n| 2 |")
    ],
    "legend": [("\n## Sprint", LEGEND + "\n## Sprint")],
    "percent-and-link": [
        ("45/100", "≥ 45% (agreed)"),
        ("`docs/specs/cart.md`\n", "[it](../specs/cart.md)\n"),
    ],
    "out-of-ten": [("45/100", "4.5 / 10")],
    "example-and-comment": [
        (
            "## Meta\n",
            "## Meta\n\n```\n- **Pass Threshold**: 1%\n```\n<!-- - **Max Iterations**: 1 -->\n",
        )
    ],
}


def retyped(edits):
    text = TEXT
    for pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, text)
        assert count, pattern
    return text.encode()


def test_every_ordinary_way_to_type_or_save_it_reads_the_same(make_repo):
    files = {name: retyped(edits) for name, edits in TYPINGS.items()}
    files |= {name: save(TEXT) for name, save in SAVINGS.items()}
    repo = make_repo({f"docs/contracts/{name}.md": text for name, text in files.items()})
    repo.commit({"docs/specs/cart.md": "A cart.\n"})

    ran = grade(repo)

    assert ran.exit == 0, ran
    assert len(ran.json["contracts"]) == len(files)
    for read in ran.json["contracts"]:
        terms = read["threshold"], read["iteration"], read["max_iterations"], read["score"]
        assert terms == (45, 2, 5, 50), read["contract"]
        assert [each["id"] for each in read["criteria"]] == ["1", "2"], read["contract"]
        assert not [note for note in read["notes"] if note["id"] == "spec"], read["contract"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "line", "cause"),
    [
        (r"(?s).+", "", 1, "no table"),
        ("Acceptance Criteria", "Wishes", 1, "no table"),
        (r"\| \d \| It has.*\n", "| 1 | | | [ ] |\n", 12, "no criteria"),
        ("Verification Method", "Verfication", 12, "no `Verification Method` column"),
        (r"\| 2 \|", "\n| 2 |", 16, "in no table"),
        ("MANUAL.txt", "MANUAL.txt | wc", 15, "cells"),
        ("\n## Sprint", "\n- [x] It is fast\n\n## Sprint", 17, "would not be scored"),
        ("45/100", "high", 8, "no Pass Threshold"),
        ("45/100", "0.8", 8, "no Pass Threshold"),
        ("45/100", "120/100", 8, "no Pass Threshold"),
        ("Pass Threshold", "Pass Treshold", 8, "did you mean `Pass Threshold`"),
        ("Status\\*\\*: done", "Pass Threshold**: 10/100", 8, "twice"),
        (": 5", ": many", 7, "no Max Iterations"),
        ("Evaluator Score", "Mood", 19, "no `Evaluator Score` column"),
    ],
)
def test_what_cannot_be_understood_is_exit_2_with_its_line(
    make_repo, pattern, replacement, line, cause
):
    content = retyped([(pattern, replacement)])
    repo = make_repo({PATH: content})
    ran = grade(repo, "--log")
    assert (ran.exit, ran.json["verdict"]) == (2, None), ran
    assert f"{PATH}:{line}: " in ran.json["errors"][0]
    assert cause in ran.json["errors"][0]
    assert (repo.root / PATH).read_bytes() == content


def test_no_contract_is_no_pass(make_repo):
    repo = make_repo({"docs/contracts/TEMPLATE.md": TEXT})
    assert grade(repo).exit == grade(repo, "absent.md").exit == grade(repo, "docs").exit == 2


def test_the_log_gains_one_row_and_no_other_byte_changes(make_repo):
    texts = {"last": TEXT, "inner": f"{TEXT}\n## Sign-off 签字  \n\n- [ ] Agreed\t\n"}
    cases = {
        f"docs/contracts/{place}-{name}.md": (text, save)
        for place, text in texts.items()
        for name, save in SAVINGS.items()
    }
    repo = make_repo({path: save(text) for path, (text, save) in cases.items()} | sprint(HOLDS))
    repo.write({PATH: TEXT})
    repo.commit()
    repo.git("branch", "-f", "main")

    assert grade(repo, "--log").exit == 0

    row = repo.read(PATH).removeprefix(TEXT)
    assert re.fullmatch(r"\| 2 \| [^|]+ \| 50/100 PASS \| 2 FAIL: [^|]+ \|\n", row)
    for path, (text, save) in cases.items():
        written = (repo.root / path).read_bytes()
        encoding = "utf-16" if "utf-16" in path else "utf-8"
        own = re.search(r"\| 2 \| \d+ changed.*?\|(?=[\r\n]|$)", written.decode(encoding))[0]
        assert written == save(text.replace("| all |\n", f"| all |\n{own}\n")), path


@pytest.mark.parametrize("lacking", [LOG_HEADER, f"\n## Sprint Log\n\n{LOG_HEADER}"])
def test_a_log_is_begun_where_there_is_none(make_repo, lacking):
    text = contract(FAILS).replace(lacking, "")
    repo = make_repo(sprint() | {PATH: text})
    assert grade(repo, "--log").json["iteration"] == 1
    assert repo.read(PATH).startswith(text.rstrip("\n"))
    assert grade(repo).json["iteration"] == 2


def test_a_tools_words_stay_text_in_their_cell(make_repo):
    files = sprint(("It is quiet", "run `./noisy.sh`"), ("It is plain", r"`a\|<b>::test_*c*`"))
    repo = make_repo(files | {"noisy.sh": "#!/bin/sh\necho 'a | <b>'; exit 1\n"})
    assert grade(repo, "--log").exit == 1
    assert r"a\|\<b>" in repo.read(PATH).splitlines()[-1]
    assert grade(repo).json["iteration"] == 2


def test_the_last_failing_iteration_halts_and_a_real_fix_still_passes(make_repo):
    repo = make_repo(sprint(HOLDS, FAILS))
    before = repo.read(PATH)
    assert grade(repo).exit == 1
    assert repo.read(PATH) == before

    runs = [grade(repo, "--log") for _ in range(3)]

    assert [(ran.exit, ran.json["iteration"]) for ran in runs] == [(1, 1), (1, 2), (3, 3)]
    assert (runs[2].json["escalate"], statuses(runs[2])) == (True, ["PASS", "FAIL"])
    assert "a person must decide" in runs[2].json["errors"][0]
    assert grade(repo).exit == 3
    repo.write({"MANUAL.txt": "Read me.\n"})
    assert grade(repo).exit == 0


def test_a_logged_row_leaves_a_verdict_standing_but_an_edit_does_not(make_repo):
    repo = make_repo(sprint(HOLDS) | {"validate.yaml": "checks: [{check_id: a, command: 'true'}]"})
    assert repo.run().exit == grade(repo, "--log").exit == repo.validate("status").exit == 0
    repo.write({PATH: repo.read(PATH).replace("80/100", "10/100")})
    assert repo.validate("status").exit == 1
