"""However a file is typed or saved, it is read the same, or refused with its line."""

import re

import pytest

from tests.plugins.claims.builder.support import (
    INTENT,
    LOG,
    PROFILE,
    SHOP,
    TRUE_LOG,
    audit,
    gates,
    line_of,
    statuses,
)
from validate_plugins.claims.printed_counts import parse_counts

WAYS = {
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "colon outside": lambda text: text.replace(":**", "**:"),
    "bold labels": lambda text: re.sub(r"(?m)^- (\w[\w ]+):", r"* **\1:**", text),
    "no bold": lambda text: text.replace("**", ""),
    "no bullets": lambda text: re.sub(r"(?m)^- (\w[\w ]+):", r"**\1:**", text),
    "gate headings": lambda text: re.sub(r"\*\*GATE (\d) \((\w+)\):\*\*", r"### Gate \1: \2", text),
    "gate bullets": lambda text: re.sub(r"(?m)^(?=- [\w ]+:)", "  ", text).replace(
        "**GA", "- **GA"
    ),
    "crowded": lambda text: text.replace("\n\n**GATE", "\n**GATE"),
    "fenced": lambda text: re.sub(r"- Command: `(.*)`", r"- Command:\n  ```sh\n  \1\n  ```", text),
    "bare commands": lambda text: re.sub(r"- Command: `(.*)`", r"- command: \1", text),
    "suffixes": lambda text: re.sub(r"(?m)^(##+ [^:\n]*)$", r"\1（验证）", text),
    "upper case": lambda text: re.sub(r"(?m)^#.*", lambda title: f"#{title[0].upper()}", text),
    "no outer pipes": lambda text: re.sub(r"(?m)^\| ?| ?\|$", "", text),
    "marks": lambda text: re.sub(r"\| (PASS|Verified) \|", r"| ✅ **\1** |", text),
    "comments": lambda text: text + "\n<!--\n**GATE 2 (Feature):**\n- Command: `false`\n-->\n",
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_typing_gives_the_same_findings(make_repo, way):
    log = TRUE_LOG.replace("2/2", "9/9").replace("Verified | `tests", "Verified | `gone")
    log += (
        "\n## Checklist\n\n| Check | Command | Status |\n|-|-|-|\n| Whole cents | x | Verified |\n"
    )
    typed = {PROFILE: SHOP[PROFILE], INTENT: SHOP[INTENT] + "- A coupon is refused\n", LOG: log}
    files = {**SHOP, **{path: WAYS[way](text) for path, text in typed.items()}}
    ran = audit(make_repo({**files, "src/tax.py": "print(round(1.5))\n"}))
    assert (ran.exit, statuses(ran)) == (1, {1: "PASS", 3: "PASS"})
    kinds = ["behavior-uncovered", "claim-overturned", "claim-unsupported", "log-drifted"]
    assert sorted(found["kind"] for found in ran.findings) == kinds
    assert len(ran.json["promotion"]) == 1
    assert any(
        "print(round" in note["citation"] and "ebugging" in note["citation"].lower()
        for note in ran.notes
    )


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (PROFILE, "Type: `automated`", "Type: `automatd`", "did you mean `automated`"),
        (PROFILE, "- Command: `test", "- Comand: `test", "did you mean `Command`"),
        (PROFILE, "**GATE 3 (Tests)", "**GATE 1 (Tests)", "given twice"),
        (PROFILE, "**GATE 3 (Tests)", "**GATE 7 (Tests)", "no gate 7"),
        (PROFILE, "`test -f src/cart.py`", "`[e.g., make]`", "placeholder"),
        (PROFILE, "**GATE 1 (Scaffold):**\n- Type: `automated`\n-", "Build:\n\n-", "no gate"),
        (PROFILE, "float\\|round", "float|round", "more cells"),
        (PROFILE, "**Detection:**", "**Detecton:**", "did you mean `Detection`"),
        (PROFILE, "**Last Verified:** ", "**Last Verified:** 03/04/2020 or ", "YYYY-MM-DD"),
        (INTENT, "Standard", "Huge", "no size"),
        (LOG, "PASS | 2/2", "mostly | 2/2", "no status"),
    ],
)
def test_what_cannot_be_understood_is_refused_with_its_line(make_repo, path, old, new, cause):
    files = {**SHOP, LOG: TRUE_LOG}
    text = files[path].replace(old, new, 1)
    ran = audit(make_repo({**files, path: text}))
    assert (ran.exit, ran.json["verdict"]) == (2, None)
    assert f"{path}:{line_of(text, new) + new.count(chr(10))}: " in ran.stderr
    assert cause in ran.stderr


def test_nothing_to_run_is_no_pass(make_repo):
    repo = make_repo({"README.md": ""})
    assert gates(repo).exit == 2
    repo.write({PROFILE: "# Profile\n\n## Verification Commands\n\nTo be decided.\n"})
    ran = gates(repo)
    assert (ran.exit, "nothing to run" in ran.stderr) == (2, True)


@pytest.mark.parametrize(
    ("output", "passed", "total"),
    [
        ("==== 1 failed, 7 passed, 2 skipped, 3 warnings in 0.12s ====", 7, 10),
        ("Ran 9 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=2)", 5, 9),
        ("Test Suites: 2 passed, 2 total\nTests:       1 failed, 4 passed, 5 total", 4, 5),
        (" Test Files  3 passed (3)\n      Tests  5 passed | 1 skipped (6)", 5, 6),
        ("  6 passing (9ms)\n  1 pending", 6, 7),
        ("# tests 4\n# pass 3\n# fail 1", 3, 4),
        ("test result: ok. 5 passed; 0 failed; 1 ignored; 0 measured", 5, 6),
        (
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 1 s\n"
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1",
            3,
            4,
        ),
        ("Passed!  - Failed:     0, Passed:     8, Skipped:     1, Total:     9", 8, 9),
        ("--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\n--- FAIL: TestB (0.00s)", 1, 2),
        ("12 examples, 1 failure", 11, 12),
        ("3 failed logins were refused", None, None),
    ],
)
def test_the_summaries_of_test_tools_are_counted(output, passed, total):
    found = parse_counts(output.split("\n"))
    assert (found.get("tests_passed"), found.get("tests_total")) == (passed, total)
