from tests.runners.source.bars import samples, with_bars

HEADER = "".join(f"# Licence, line {n}\nfrom shop.part{n} import a, b, c, d\n" for n in range(8))
BODY = "".join(f"    total = total * rates[{n}] + fees.get({n}, 0)\n" for n in range(6))


def clones(repo, measure):
    found = [each for each in samples(repo, "duplication", measure) if each["value"]]
    return [(s["place"]["path"], s["place"]["line"], s["value"], s["name"]) for s in found]


def test_the_copy_that_the_change_wrote_is_the_one_that_counts(make_repo):
    repo = make_repo(
        {
            "b.py": f"{HEADER}def price(total):\n{BODY}",
            "c.py": f"{HEADER}LIMIT = 1\n",
            "tests/prices.py": f"def price(total):\n{BODY}",
            **with_bars("Duplication | under 3% on new code"),
        }
    )
    repo.write({"c.py": f"{HEADER}LIMIT = 2\n"})
    assert repo.run().exit == 0
    assert repo.result("duplication")["measures"]["duplicated_lines_pct"] == 0

    commented = BODY.replace("\n", "  # why\n\n")
    repo.write({"a.py": f"def cost(total):\n{commented}    return total\n"})
    assert repo.run().exit == 1
    copy = [("a.py", 2, 6, "the same as b.py:18-23")]
    assert clones(repo, "duplicated_lines_pct") == clones(repo, "new_duplicated_lines_pct") == copy
    measures = repo.result("duplication")["measures"]
    assert measures["duplicated_lines_pct"] == 100 * 6 / 16
    assert measures["new_duplicated_lines_pct"] == 100 * 6 / 9


def test_each_repetition_counts_once(make_repo):
    repo = make_repo({"b.py": f"def one(total):\n{BODY}", **with_bars("Duplication | < 90%")})
    repo.write({"a.py": f"def two(total):\n{BODY}def three(total):\n{BODY}"})
    assert repo.run().exit == 0
    for measure in ("duplicated_lines_pct", "new_duplicated_lines_pct"):
        assert sorted(clone[:3] for clone in clones(repo, measure)) == [
            ("a.py", 2, 6),
            ("a.py", 9, 6),
        ]
