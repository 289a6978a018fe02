import pytest

from validate_core.errors import InputError
from validate_core.gates.lens import read_lens

HEAD = "| Dimension | Bar | How checked |\n|---|---|---|\n"
LINT, TESTS = "| Lint | 0 errors | ruff |\n", "| Tests | all pass | CI |\n"
TABLE = HEAD + LINT + TESTS
OTHER = HEAD + "| Ghost | x | y |\n"
LENS = "## Gates\n\n" + TABLE

SAME = {
    "plain": LENS,
    "heading": "#### 3. QUALITY GATES ✅ ##\n" + TABLE,
    "underlined heading": "Gates\n-----\n" + TABLE,
    "bold heading": "## **Gates:**\n" + TABLE,
    "windows": "\ufeff" + LENS.replace("\n", "\r\n"),
    "front matter": "---\ntitle: Quality\n---\n" + LENS,
    "emphasis": LENS.replace("Lint", "**Lint**").replace("Bar", "`BAR`").replace("CI", "[CI](u)"),
    "entities": LENS.replace("0 errors", "0&#32;errors"),
    "struck out": LENS.replace("0 errors", "~~5 errors~~ 0 errors"),
    "comment in a cell": LENS.replace("0 errors", "0 errors <!-- was 5 -->"),
    "no outer pipes": "# Gates\nDimension|Bar|How checked\n:--|:-:|--:\n"
    "Lint|0 errors|ruff\nTests|all pass|CI",
    "columns": "## Gates\n|#|How checked|Owner|Bar|Dimension|\n|-|-|-|-|-|\n"
    "|1|ruff|Al|0 errors|Lint|\n|2|CI||all pass|Tests|",
    "blank rows": "## Gates\n" + HEAD + "| | | |\n" + LINT + "| - | - | - |\n" + TESTS,
    "subsections": f"## Gates\n### A\n{HEAD}{LINT}\n### B\n{HEAD}{TESTS}",
    "two headings": f"## Gates\n{HEAD}{LINT}\n## Notes\n\n## Gates\n{HEAD}{TESTS}",
    "tables that touch": f"## Gates\n{HEAD}{LINT}{HEAD}{TESTS}",
    "fence": f"{LENS}\n```\n## Gates\n{OTHER}```\n",
    "comment": f"{LENS}\n<!--\n{OTHER}-->\n",
    "commented row": f"{LENS}<!-- | Ghost | x | y | -->\n",
    "legend": f"{LENS}\n| Sign | Meaning |\n|-|-|\n| ≥ | at least |\n",
    "another section": f"{LENS}\n## Ideas\n{OTHER}",
    "retired": f"{LENS}\n### Retired gates\n{OTHER}",
    "folded": f"## Gates\n<details>\n<summary>All</summary>\n\n{TABLE}\n</details>\n",
    "quoted": "## Gates\n" + "".join(f"> {line}\n" for line in TABLE.splitlines()),
    "prose with a pipe": f"{LENS}\nRun `a | b | c` first.\n",
}

BAD = {
    "empty": ("", 1, "no table"),
    "no heading": (TABLE, 1, "no table"),
    "no table": ("# Q\n\n## Gates\n\n- Lint: clean\n", 3, "no table"),
    "only in a fence": (f"## Gates\n```\n{TABLE}```\n", 1, "no table"),
    "indented as code": (
        "## Gates\n\n" + "".join(f"    {x}\n" for x in TABLE.split("\n")),
        1,
        "no",
    ),
    "misspelt column": (LENS.replace("Bar", "Barr"), 3, "no `Bar` column"),
    "misspelt third column": (LENS.replace("checked", "chekced"), 3, "no `How checked`"),
    "two columns of a name": (LENS.replace("How checked", "Bar"), 3, "two `Bar`"),
    "short rule": (LENS.replace("|---|---|---|", "|---|---|"), 4, "one cell for each"),
    "row after a blank line": (f"## Gates\n{HEAD}{LINT}\n{TESTS}", 5 + 1, "in no table"),
    "row after a comment": (f"## Gates\n{HEAD}{LINT}<!-- x -->\n{TESTS}", 6, "in no table"),
    "bare pipe in code": (LENS + "| X | y | run `a | b` |\n", 7, "more cells"),
    "no name": (LENS + "| | ≥ 80% | |\n", 7, "needs a name"),
    "html": (LENS + "\n<table><tr><td>X</td></tr></table>\n", 8, "HTML table"),
}


@pytest.mark.parametrize("name", SAME)
def test_a_lens_reads_the_same_however_it_is_typed(name):
    bars = read_lens(SAME[name], "quality.md", "gate")
    found = [(bar.id, bar.text, bar.how) for bar in bars]
    assert found == [("lint", "0 errors", "ruff"), ("tests", "all pass", "CI")]
    path, line = bars[1].location.split(":")
    assert (path, "Tests" in SAME[name].split("\n")[int(line) - 1]) == ("quality.md", True)


@pytest.mark.parametrize("name", BAD)
def test_a_bad_lens_gives_file_line_and_cause(name):
    text, line, cause = BAD[name]
    with pytest.raises(InputError, match=f"quality.md:{line}: .*{cause}"):
        read_lens(text, "quality.md", "gate")


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("Check | Command", "Lint | make lint", ("passes", "`make lint`", False)),
        ("Metric | Minimum | Tool", "Lint | 9 | pylint", ("≥ 9", "pylint", False)),
        (
            "Gate | Tool | Command | Expected",
            "Lint | ruff | `a b` | ok",
            ("ok", "ruff; `a b`", False),
        ),
        ("# | Name | Fails when", "1 | Lint | any error", ("no error", "", False)),
        ("Gate | Required | Criteria", "Lint | no | 0 errors", ("0 errors", "", True)),
        ("Gate | Bar | Severity", "Lint | 0 errors | ⚠️ Warning", ("0 errors", "", True)),
        ("Gate | Bar | How", "Lint | 0 errors | ruff (non-blocking)", ("0 errors", "ruff", True)),
        ("Gate | Tool | Failure action", "Lint | ruff | Warn", ("passes", "ruff", True)),
        ("Check | Command | Result", "Lint | `a b` | 14 passed", ("passes", "`a b`", False)),
        ("Gate | Bar | How", "Lint | non-blocking | CI", ("non-blocking", "CI", False)),
        ("Gate | Bar | Sign-off required", "Lint | clean | No", ("clean", "", False)),
        ("Gate | Bar | How | Verified by", "Lint | clean | CI | Al", ("clean", "CI", False)),
        ("Gate | Command | Fix command", "Lint | `a b` | `a -w`", ("passes", "`a b`", False)),
        ("Gate | Bar | How", "Lint | no open advisory | CI", ("no open advisory", "CI", False)),
    ],
)
def test_columns_are_known_by_the_names_that_teams_give_them(header, row, expected):
    rule = "|-" * (header.count("|") + 1)
    (bar,) = read_lens(f"# Quality standards\n| {header} |\n{rule}|\n| {row} |\n", "q.md", "gate")
    assert (bar.id, bar.text, bar.how, bar.advisory) == ("lint", *expected)


def test_a_definition_of_done_is_a_lens_whatever_is_ticked():
    done = "## Definition of Done\n- **Types**: no errors\n- [ ] Merging:\n  - [ ] Peer reviewed\n"
    bars = read_lens(f"{LENS}\n{done}\n## Ideas\n- [ ] Go faster\n", "quality.md", "gate")
    found = [(bar.id, bar.text, bar.how, bar.location) for bar in bars[2:]]
    assert found == [
        ("types", "no errors", "", "quality.md:9"),
        ("peer-reviewed", "Peer reviewed", "manual", "quality.md:11"),
    ]


def test_escaped_pipes_stay_in_their_cell():
    bars = read_lens(LENS + "| X | a \\| b | run `c \\| d` |\n", "quality.md", "gate")
    assert (bars[2].text, bars[2].how) == ("a | b", "run `c | d`")


def test_rows_that_share_a_title_all_hold():
    bars = read_lens(LENS + LINT + "| Lint 2 | x | |\n", "quality.md", "gate")
    assert [bar.id for bar in bars] == ["lint", "tests", "lint-3", "lint-2"]


def test_one_file_may_hold_both_lenses():
    text = LENS + "\n## Metrics\n|Metric|Baseline|Target|Proof|\n|-|-|-|-|\n|P95 time|3 s|2 s|k6|\n"
    (bar,) = read_lens(text, "bars.md", "metric")
    assert (bar.id, bar.baseline, bar.text, bar.how) == ("p95-time", "3 s", "2 s", "k6")
    assert len(read_lens(text, "bars.md", "gate")) == 2
