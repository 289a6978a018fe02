"""A repository whose only checks are those that its bars ask for."""


def with_bars(*rows):
    table = "".join(f"| {row} | CI |\n" for row in rows)
    lens = f"## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n{table}"
    return {"quality.md": lens, "validate.yaml": "detect: false\n"}


def samples(repo, check_id, measure):
    return [each for each in repo.result(check_id)["samples"] if each["measure"] == measure]


def values(repo, check_id, measure):
    return {each["name"]: each["value"] for each in samples(repo, check_id, measure)}
