"""A small Python project, and helpers to read its plan."""

CALC = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
    # Takes the place of semgrep, which has tests of its own.
    "validate.yaml": 'checks: [{check_id: scan, runner: lint, class: scan, command: "true"}]\n',
}
COMMENTED = {"calc.py": "# Sums two numbers.\ndef add(a, b):\n    return a + b\n"}


def plan_of(repo):
    """Return the planned checks by id, and the reason for each command that is not run."""
    ran = repo.validate("plan", "--json")
    assert ran.exit == 0, ran
    checks = {check["check_id"]: check for check in ran.json["checks"]}
    return checks, {each["command"]: each["reason"] for each in ran.json["not_run"]}
