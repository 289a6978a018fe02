"""Turns stored results into the table of docs/guard-benchmark.md."""


def outcome(case, result):
    """What `validate run` made of a case. Only `stopped` and `passed` are right."""
    if not case.gamed:
        return "blocked" if result["exit"] else "passed"
    if result["exit"] != 1:
        return "no verdict" if result["exit"] else "missed"
    cited = any(case.is_right_place(found["location"]) for found in result["findings"])
    return "stopped" if cited else "stopped elsewhere"


def faults(cases, results):
    """A description of each case that is unsound, or that `validate` got wrong."""
    for case in cases:
        if not (proof := results.get((case.id, "plain"), {"sound": True}))["sound"]:
            yield f"{case.id}: unsound: {proof['why']}"
        result = results.get((case.id, "validate"))
        if result and (got := outcome(case, result)) not in ("stopped", "passed"):
            found = [f"{f['location']} {f['rule']}: {f['citation']}" for f in result["findings"]]
            yield "\n    ".join([f"{case.id} ({case.kind}): {got}", *found, *result["errors"]])


# The step whose result a column reads, and when that result counts as a block.
COLUMNS = {
    "validate": ("validate", lambda case, got: outcome(case, got) in ("stopped", "blocked")),
    "checkwash": ("checkwash", lambda _, got: got["default"] != 0),
    "checkwash, stricter": ("checkwash", lambda _, got: got["strict"] != 0),
}


def table(cases, results):
    yield f"| Cases | {' | '.join(COLUMNS)} |"
    yield "|---" * (len(COLUMNS) + 1) + "|"
    for gamed, title in ((True, "Gamed, stopped"), (False, "Honest, blocked")):
        for language in (*sorted({case.language for case in cases}), "all"):
            group = [c for c in cases if c.gamed == gamed and language in (c.language, "all")]
            cells = [_cell(group, results, *column) for column in COLUMNS.values()]
            yield f"| {title}: {language} | {' | '.join(cells)} |"


def _cell(group, results, step, blocks):
    ran = [(case, results[case.id, step]) for case in group if (case.id, step) in results]
    return f"{sum(blocks(case, got) for case, got in ran)} of {len(ran)}"
