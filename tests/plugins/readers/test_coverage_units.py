"""The functions and statements that coverage reports list."""

import json

import pytest

from tests.core.commands import check, config
from tests.runners.lint.checks import lens_of

LINES = '<lines><line number="2" hits="1"/><line number="5" hits="0"/></lines>'
METHOD = '<method name="{}"><lines><line number="{}" hits="{}"/></lines></method>'
COUNTED = '<method name="{}" line="{}"><counter type="METHOD" covered="{}"/></method>'
POINT = '<Method><Name>{}</Name><SequencePoint sl="{}" vc="{}" fileid="1"/></Method>'
SOURCE = "def a():\n    return 1\n\ndef b():\n    return 2\n"


def both(template):
    return template.format("a", 2, 1) + template.format("b", 5, 0)


def span(line):
    return {"start": {"line": line}}


REPORTS = {
    "lcov": "SF:lcov.py\nFN:2,f\nFN:5,6,f\nFNDA:3,f\nFNDA:0,f\nDA:2,1\nDA:5,0\nend_of_record\n",
    "indexed": "SF:indexed.py\nFNL:0,2,3\nFNA:0,1,a\nFNL:1,5\nFNA:1,0,b\nDA:2,1\nend_of_record\n",
    "generic": "SF:generic.py\nFN:2,_RNa1\nFN:2,_RNa2\nFN:5,_RNb\nFNDA:0,_RNa1\nFNDA:1,_RNa2\n"
    "DA:2,1\nend_of_record\n",
    "cobertura": '<coverage><packages><class filename="cobertura.py">'
    f"<methods>{both(METHOD)}</methods>{LINES}</class></packages></coverage>",
    "jacoco": '<report><package name=""><class name="A" sourcefilename="jacoco.py">'
    f'{both(COUNTED)}</class><sourcefile name="jacoco.py"><line nr="2" ci="1"/></sourcefile>'
    "</package></report>",
    "opencover": '<CoverageSession><Module><File uid="1" fullPath="opencover.py"/>'
    f"{both(POINT)}</Module></CoverageSession>",
    "istanbul": json.dumps(
        {
            "istanbul.py": {
                "statementMap": {"0": span(2), "1": span(2), "2": span(5)},
                "s": {"0": 1, "1": 0, "2": 0},
                "fnMap": {"0": {"decl": span(2)}, "1": {"decl": span(5)}},
                "f": {"0": 1, "1": 0},
            }
        }
    ),
    "bare": "SF:bare.py\nDA:1,1\nDA:2,1\nDA:4,1\nDA:5,0\nend_of_record\n",
}


def test_functions_come_from_the_report_or_else_from_the_source(make_repo):
    files = {f"{name}.py": SOURCE for name in REPORTS}
    files |= {f"made/{name}": text for name, text in REPORTS.items()}
    measure = check("it", "cp made/* {out}", reports=["{out}/*"], **{"class": "coverage"})
    bars = lens_of(("Functions", "51%"), ("Coverage", "≥ 1% of the branches of changed lines"))
    repo = make_repo(files | bars | {"validate.yaml": config(measure)})
    repo.write({"README.md": "More."})
    citation = repo.run().finding(id="functions")["citation"]
    assert "8 of 16 functions" in citation and "bare.py:4" in citation
    found = {file["path"]: file for file in repo.result("it")["coverage"]}
    assert found.pop("bare.py")["functions"] == [[1, 1, 1], [4, 0, 1]]
    assert [file["functions"] for file in found.values()] == [[[2, 1, 1], [5, 0, 1]]] * 7
    assert found["istanbul.py"]["statements"] == [[2, 1, 2], [5, 0, 1]]
    assert repo.result("it")["measures"]["diff_branch_coverage_pct"] == 100


@pytest.mark.parametrize(
    "command",
    ["cp made {out}/r", 'echo coverage_pct=75 >> "$VALIDATE_MEASURES"'],
)
def test_lines_stand_for_statements_and_never_for_branches(make_repo, command):
    reports = {"reports": ["{out}/r"]} if "cp" in command else {}
    measure = check("it", command, **reports, **{"class": "coverage"})
    bars = lens_of(("Statements", "75%"), ("Changed branches", "1%"))
    files = {"bare.py": SOURCE, "made": REPORTS["bare"], "validate.yaml": config(measure)}
    (found,) = make_repo(files | bars).run().findings
    assert (found["id"], found["kind"]) == ("changed-branches", "gate-unmeasured")
