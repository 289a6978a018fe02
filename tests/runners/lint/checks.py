"""A config that plans one check and nothing else, and short views of what a run said."""

import json


def only(runner, check_class, **more):
    check = {"check_id": "it", "runner": runner, "class": check_class, **more}
    return {"validate.yaml": json.dumps({"detect": False, "checks": [check]})}


def cited(findings):
    """The place and rule of each finding of a check. The guard's are left to its own tests."""
    ours = (f for f in findings if f["kind"] != "suspect-pattern" and f["id"] != "plan")
    return {(f["location"], f.get("rule")) for f in ours}


def planned(repo, runner, *arguments):
    ran = repo.validate("plan", "--json", *arguments)
    if "nothing to check" in ran.stdout + ran.stderr:
        return {}
    assert ran.exit == 0, ran
    return {c["check_id"]: c for c in ran.json["checks"] if c["runner"] == runner}


def lens(dimension, bar):
    return lens_of((dimension, bar))


def lens_of(*bars):
    rows = "".join(f"| {dimension} | {bar} | |\n" for dimension, bar in bars)
    return {"quality.md": f"## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n{rows}"}
