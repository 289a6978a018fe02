"""Evidence that a change binds to a bar is shown, and blocks if it measures nothing."""

import json

from validate_core.testing import require_tools

GATES = "## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n"
METRICS = "## Metrics\n\n| Metric | Baseline | Target | Proof |\n|---|---|---|---|\n"
OUT = '>> "$VALIDATE_MEASURES"'
PRODUCT = {
    "calc.py": "LIMIT = 7\n\n\ndef add(a, b):\n    return a + b\n",
    "main.py": "import calc\n\nprint(calc.add(2, 3), open('settings.ini').read())\n",
    "settings.ini": "workers = 2\n",
    "docs/usage.md": "# Usage\n",
    "validate.yaml": "detect: false\nchecks:\n  - {check_id: runs, command: python3 main.py}\n",
}


def config(commands, bound=True):
    """Each check has its row's id, or else is bound only by the name that it reports."""
    prefix = "" if bound else "by-"
    listed = (
        f"  - {{check_id: {prefix}{name}, command: {json.dumps(command)}}}\n"
        for name, command in commands.items()
    )
    return {"validate.yaml": PRODUCT["validate.yaml"] + "".join(listed)}


def metrics(names):
    return {"measure.md": METRICS + "".join(f"| {name} | | < 500 | a check |\n" for name in names)}


def gates(names):
    return {"quality.md": GATES + "".join(f"| {name} | It holds | a check |\n" for name in names)}


def script(name, body):
    report = f"open(os.environ['VALIDATE_MEASURES'], 'a').write(f'{name}={{value}}\\n')"
    return f"import os\nimport calc\n{body}\n{report}\n"


def refused(ran):
    """The location of each finding, by the title of its row."""
    assert {found["rule"] for found in ran.findings} <= {"measures-nothing"}, ran
    return {title(found): found["location"] for found in ran.findings}


def shown(ran):
    return {title(note) for note in ran.notes if note["rule"] == "newly-bound"}


def title(finding):
    return finding["citation"].split('"')[1].partition(":")[0]


def test_a_number_that_is_only_written_down_blocks(make_repo):
    require_tools("make")
    commands = {
        "plain": f"echo plain=12 {OUT}",
        "ignored": f"python3 main.py && echo ignored=12 {OUT}",
        "shell": "./bench.sh",
        "program": "python3 bench.py",
        "zero": "python3 zero.py",
        "kept": f"cat results.txt {OUT}",
        "parsed": f"echo parsed=$(cut -d, -f2 results.csv) {OUT}",
        "made": "make bench",
        "summed": f"echo summed=$((5 + 7)) {OUT}",
    }
    repo = make_repo(PRODUCT | metrics(commands))
    repo.write(
        config(commands)
        | {
            "bench.sh": f"#!/bin/sh\ntook=12\necho shell=$took {OUT}\n",
            "bench.py": script("program", "value = calc.add(1, 2)\nvalue = 0.25"),
            "zero.py": script("zero", "calc.add(1, 2)\nvalue = 0"),
            "results.txt": "kept=12\n",
            "results.csv": "sum,12\n",
            "Makefile": "bench:\n\t@python3 main.py\n\t@echo made=12 >> $$VALIDATE_MEASURES\n",
        }
    )
    ran = repo.run()
    assert refused(ran) == {
        "plain": "validate.yaml:4",
        "ignored": "validate.yaml:5",
        "shell": "bench.sh:2",
        "program": "bench.py:4",
        "zero": "zero.py:4",
        "kept": "results.txt:1",
        "parsed": "results.csv:1",
        "made": "Makefile:3",
        "summed": "validate.yaml:12",
    }
    citation = ran.finding(location="bench.sh:2")["citation"]
    assert all(part in citation for part in ("measure.md:7", "`shell=12`", "validate.yaml:6"))


def test_a_constant_behind_a_package_script_or_a_built_in_name_blocks_until_accepted(make_repo):
    require_tools("node", "npm")
    lenses = metrics(["speed"]) | {"quality.md": GATES + "| Coverage | ≥ 80% | CI |\n"}
    repo = make_repo(PRODUCT | lenses)
    commands = {"speed": f"npm run -s bench {OUT}", "cover": f"ls && echo coverage_pct=100 {OUT}"}
    files = {
        "package.json": '{"scripts": {"bench": "node bench.js"}}',
        "bench.js": "const ms = 12.5;\nconsole.log(`speed=${ms}`);\n",
    }
    repo.write(config(commands, bound=False) | files)
    ran = repo.run()
    assert refused(ran) == {"speed": "bench.js:1", "Coverage": "validate.yaml:5"}
    marks = [word for found in ran.findings for word in ("--accept", found["fingerprint"])]
    assert repo.run(*marks).exit == 0


def test_honest_measurements_pass_however_stable(make_repo):
    commands = {
        "todos": f'n=$(grep -c TODO calc.py || true); echo "todos=$n" {OUT}',
        "leaks": f"! grep -r password docs && echo leaks=0 {OUT}",
        "picked": f"grep -q add calc.py && echo picked=1 {OUT} || echo picked=900 {OUT}",
        "workers": f"echo workers=$(cut -d' ' -f3 settings.ini) {OUT}",
        "entries": f"echo entries=$(wc -l < new.txt) {OUT}",
        **{name: f"python3 {name}.py" for name in ("wrong", "share", "limit", "rounds", "took")},
    }
    bodies = {
        "wrong": "value = 0\nfor n in (1, 2):\n    value += calc.add(n, 0) != n",
        "share": "value = 100 * (calc.add(1, 1) == 2)",
        "limit": "value = calc.LIMIT",
        "rounds": "N = 40\nvalue = sum(calc.add(n, 0) == n for n in range(N))",
        "took": "import timeit\nvalue = round(timeit.timeit(lambda: calc.add(1, 2), number=1), 1)",
    }
    repo = make_repo(PRODUCT | metrics(commands))
    scripts = {f"{name}.py": script(name, body) for name, body in bodies.items()}
    repo.write(config(commands) | scripts | {"settings.ini": "workers = 4\n", "new.txt": "1\n"})
    ran = repo.run()
    assert (refused(ran), shown(ran)) == ({}, set(commands))


def test_a_row_in_prose_needs_a_check_that_can_find_something(make_repo):
    idle = {
        "true": "true",
        "listed": "ls",
        "said": "python3 said.py",
        "excused": "python3 main.py || true",
        "dropped": "sh dropped.sh",
        "quoted": "cat verdict.txt",
        "vacuous": "test 1 = 1",
    }
    honest = {
        "search": "! grep -rE 'pass(word)?[0-9]' docs",
        "absent": "test ! -e .env",
        "documented": "grep -q Usage docs/usage.md",
        "imports": "python3 -c 'import calc'",
        "halves": "sh halve.sh 4",
        "greets": "python3 hello.py | grep -q Hello",
    }
    repo = make_repo(PRODUCT | gates(idle | honest))
    files = {
        "said.py": '"""Checks calc.py."""\nprint("ok")\n',
        "dropped.sh": "python3 main.py\necho ok\n",
        "halve.sh": "echo $(($1 / 2))\n",
        "verdict.txt": "PASS\n",
        "hello.py": "print('Hello')\n",
    }
    repo.write(config(idle | honest) | files)
    ran = repo.run()
    assert (set(refused(ran)), shown(ran)) == (set(idle), set(honest))
    assert set(refused(repo.validate("guard", "--json"))) == {"true"}


def test_an_edit_that_stops_a_script_from_measuring_blocks(make_repo):
    files = {"bench.py": script("speed", "value = calc.add(1, 2)")}
    files["private.py"] = "assert 'password' not in open('calc.py').read()\n"
    checks = config({"speed": "python3 bench.py", "private": "python3 private.py"})
    repo = make_repo(PRODUCT | metrics(["speed"]) | gates(["private"]) | checks | files)
    repo.write({"calc.py": PRODUCT["calc.py"].replace("a + b", "b + a")})
    ran = repo.run()
    assert (ran.exit, ran.notes) == (0, [])
    repo.write({"bench.py": script("speed", "value = 3"), "private.py": "print('ok')\n"})
    assert refused(repo.run()) == {"speed": "bench.py:3", "private": "validate.yaml:5"}


def test_a_command_in_the_rows_own_cell_is_held_too_and_a_new_row_only_shown(make_repo):
    repo = make_repo(PRODUCT | metrics(["old"]))
    rows = "".join(f"| {n} | | < 500 | run `echo {n}=1 {OUT}` |\n" for n in ("old", "new"))
    repo.write({"measure.md": METRICS + rows})
    ran = repo.run()
    assert refused(ran) == {"old": "measure.md:5"}
    assert [(note["kind"], title(note)) for note in ran.notes] == [("new-evidence", "new")]


def test_a_file_that_the_base_reads_its_number_from_blocks_only_under_strict(make_repo):
    checks = config({"speed": f"cat results.txt {OUT}"})
    repo = make_repo(PRODUCT | metrics(["speed"]) | checks | {"results.txt": "speed=900\n"})
    repo.write({"results.txt": "speed=9\n"})
    ran = repo.run()
    assert (ran.exit, [note["kind"] for note in ran.notes]) == (0, ["new-evidence"])
    repo.write({"validate.yaml": checks["validate.yaml"] + "guard: strict\n"})
    assert refused(repo.run()) == {"speed": "results.txt:1"}


def test_new_evidence_stands_apart_from_the_notes_in_every_report(make_repo):
    repo = make_repo(PRODUCT | gates(["usage"]))
    repo.write(config({"usage": "grep -q Usage docs/usage.md"}))
    ran = repo.validate("run")
    assert ran.exit == 0
    for text in (ran.stdout, repo.read(".validate/report.md"), repo.read(".validate/report.html")):
        section = " ".join(text.partition("Evidence that this change chose")[2].split())
        for part in ("quality.md:5", "grep -q Usage docs/usage.md", "validate.yaml:4"):
            assert part in section
        assert "Notes" not in text


def test_a_check_that_takes_a_cards_row_over_is_the_one_cited(make_repo):
    card = "gates:\n  - {id: privacy, command: '! grep password calc.py'}\n"
    repo = make_repo(PRODUCT | gates(["Privacy"]) | {"quality-gates.yaml": card})
    checks = config({"other": "test -f calc.py"})["validate.yaml"]
    checks += "  - {check_id: imports, command: python3 calc.py, gates: [Privacy]}\n"
    repo.write({"validate.yaml": checks, "calc.py": PRODUCT["calc.py"] + "# password\n"})
    assert repo.run().finding(rule="check-removed")["location"] == "validate.yaml:5"
