"""Lenses with many rows, and what the plan makes of each."""

import json


def lens(rows):
    """A Gates table. A row is its "How checked", or that with its title and bar before it."""
    lines = ["## Gates", "", "| Dimension | Bar | How checked |", "|--|--|--|"]
    for number, row in enumerate(rows):
        cells = (f"G{number}", "must pass", row) if isinstance(row, str) else row
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return {"quality.md": "\n".join(lines) + "\n"}


def answers(repo, rows):
    """For each row: the ids of detected checks, the work of new ones, and any obstacle."""
    repo.commit(lens(rows))
    ran = repo.validate("plan", "--json", "--all")
    assert ran.exit == 0, ran
    checks = {check["check_id"]: check for check in ran.json["checks"]}

    def work(check):
        if not check["check_id"].startswith("gate."):
            return check["check_id"]
        options = (check["options"].get(key) for key in ("script", "args", "flags", "paths"))
        start = f"{check['runner']}: {check['command']}" if check["command"] else check["tool"]
        return " ".join(filter(None, (f"+{start}", *options)))

    return {
        row: "; ".join([*(work(checks[name]) for name in bar["resolved"]), *bar["obstacles"]])
        for row, bar in zip(rows, ran.json["bars"], strict=True)
    }


def assert_answers(repo, expected):
    """An expectation that ends in `...` is the start of its answer."""
    found = answers(repo, list(expected))
    wrong = {
        row: found[row]
        for row, wanted in expected.items()
        if not (
            found[row].startswith(wanted[:-3]) if wanted[-3:] == "..." else found[row] == wanted
        )
    }
    assert not wrong, wrong


def statuses(repo):
    return [gate["status"] for gate in json.loads(repo.read(".validate/gates-map.json"))["gates"]]
