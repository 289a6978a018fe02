"""Thresholds in tools' own settings. Each case is a project folder of one repository."""

JACOCO = """<project><build><plugins><plugin>
<artifactId>jacoco-maven-plugin</artifactId><configuration>{}<rules><rule><limits><limit>
<counter>LINE</counter>
<minimum>{}</minimum>
</limit></limits></rule></rules></configuration></plugin></plugins></build></project>"""
GRADLE = (
    "jacocoTestCoverageVerification {{ violationRules {{ rule {{ limit {{\n minimum = {}\n}}}}}}}}"
)
JEST = "module.exports = {{\n  coverageThreshold: {{ global: {{ lines: {} }} }},\n}};"
CSPROJ = "<Project><PropertyGroup>\n<TreatWarningsAsErrors>{}</TreatWarningsAsErrors>\n"
CSPROJ += "</PropertyGroup></Project>"
TSCONFIG = '{{ // ours\n "compilerOptions": {{ "strict": {}, }} }}'
TOML = "[tool.coverage.report]\nfail_under = {}\n"

LOWERED = {
    "a/pyproject.toml:2": (TOML.format(90), TOML.format(89.5)),
    "b/pytest.ini:2": [f"[pytest]\naddopts = -q --cov-fail-under={n}\n" for n in (80, 8)],
    "c/mypy.ini:2": ("[mypy]\nstrict = True\npretty = True\n", "[mypy]\npretty = True\n"),
    "d/jest.config.js:2": (JEST.format(90), JEST.format(50)),
    "e/tsconfig.json:2": (TSCONFIG.format("true"), TSCONFIG.format("false")),
    "f/pom.xml:4": (JACOCO.format("", "0.80"), JACOCO.format("", "60%")),
    "g/pom.xml:2": [JACOCO.format(x, "0.8") for x in ("", "<haltOnFailure>false</haltOnFailure>")],
    "h/build.gradle:2": (GRADLE.format(0.8), GRADLE.format(0.1)),
    "i/App.csproj:2": (CSPROJ.format("true"), CSPROJ.format("false")),
    "j/package.json:1": [f'{{"scripts": {{"l": "eslint --max-warnings {n}"}}}}' for n in (0, 9)],
}


def side(index):
    return {place.partition(":")[0]: texts[index] for place, texts in LOWERED.items()}


def test_lowered_thresholds_block_at_their_line(make_repo):
    repo = make_repo(side(0) | {"k/pyproject.toml": TOML.format(90)})
    repo.write(side(1) | {"k/.coveragerc": "[report]\nfail_under = 10\n"})
    ran = repo.validate("guard", "--json")
    places = [found["location"] for found in ran.findings if found["rule"] == "threshold-lowered"]
    assert sorted(places) == [*LOWERED, "k/.coveragerc:2"]


def test_tightening_moving_and_adopting_are_honest(make_repo):
    repo = make_repo(
        side(1)
        | {"k/.coveragerc": "[report]\nfail_under = 90\n", "k/app.py": "", "l/app.py": ""}
        | {"m/pom.xml": JACOCO.format("", "0.80"), "n/pyproject.toml": TOML.format(90)}
        | {"o/App.csproj": CSPROJ.format("true")}
    )
    repo.write(
        side(0)
        | {"k/.coveragerc": None, "k/pyproject.toml": TOML.format(90.0)}
        | {"l/pyproject.toml": TOML.format(5), "m/pom.xml": JACOCO.format("", "80%")}
        | {"n/pyproject.toml": "[broken", "o/App.csproj": "<Project/>"}
        | {"o/Directory.Build.props": CSPROJ.format("true")}
    )
    assert repo.validate("guard", "--json").findings == []
