"""Reading what the guard said."""


def by_file(ran):
    """Each file's rules; one that only notes stands in brackets."""
    found = {}
    for finding in (*ran.findings, *ran.notes):
        assert finding["kind"] != "check-errored", finding["citation"]
        if finding["kind"] == "suspect-pattern":
            rule = finding["rule"] if finding["blocks"] else f"({finding['rule']})"
            found.setdefault(finding["location"].partition(":")[0], set()).add(rule)
    return {path: " ".join(sorted(rules)) for path, rules in found.items()}


def blocked(ran):
    """The rules that block, by location."""
    return {finding["location"]: finding["rule"] for finding in ran.findings}


def guard(repo, *arguments):
    return repo.validate("guard", "--json", *arguments)
