"""The core and the guard name no tool and no language: plugins bring those words."""

import re

import pytest

from tests.support import PROJECT
from validate_core import api

NEUTRAL = ("validate_core", "plugins/validate_plugins/guard")
#: Beside the names that plugins register: tools that have none yet, and the files that tools own.
WORDS = """
    python javascript typescript java csharp c# golang rust kotlin ruby php dotnet msbuild nuget
    pytest unittest django tox nox jest vitest mocha junit xunit nunit mstest testng mockito sinon
    playwright ruff flake8 pylint bandit mypy pyright eslint biome prettier tsc semgrep gitleaks
    sonar sonarqube sqlfluff checkstyle pmd spotbugs lighthouse axe jacoco nyc istanbul coverlet
    maven mvn gradle gradlew cargo npm npx pnpm yarn pip poetry cmake ctest garura
    node_modules venv pycache conftest pyproject package.json pom.xml go.mod csproj tsconfig
"""
#: Registered names that are also plain words, or what the core itself is built on.
PLAIN = {
    "coverage",
    "git",
    "go",
    "node",
    "shell",
    "make",
    "audit",
    "baseline",
    "c",
    "r",
    "tape",
    "safety",
    "just",
    "pre-commit",
    "workflows",
}
#: What we run on is not what we check.
OUR_OWN = {
    "validate_core/testing.py": {"pytest"},
    "validate_core/kit/": {"pytest"},
    # The id of a rule that our own scan is told to pass over.
    "validate_core/toolkit/http.py": {"python"},
    # `sql_injection` is a kind of flaw, in any language.
    "plugins/validate_plugins/guard/suppressions/markers.py": {"sql"},
    # Released names, which can't move: the key `python` of validate.yaml, and `report.junit.xml`.
    "validate_core/config/validate_yaml.py": {"python"},
    "plugins/validate_plugins/guard/bars/config_keys.py": {"python"},
    "validate_core/records/check.py": {"python"},
    "validate_core/outputs/signatures.py": {"junit"},
    # A value of the key `package` in a definition names its registry.
    "validate_core/tools/": {"npm"},
}


def words_in(text, words):
    """Each of `words` in `text`, with its line. `_RUFF` and `is_python` count, `trust` doesn't."""
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![a-z])({either})(?![a-z])")
    lines = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])(?!Script|Qube)", " ", text).lower().splitlines()
    return [
        (number, word) for number, line in enumerate(lines, 1) for word in pattern.findall(line)
    ]


@pytest.mark.parametrize("folder", NEUTRAL)
def test_no_tool_or_language_is_named(folder):
    registered = {name.lower() for name in (*api.installed_tools(), *api.installed_languages())}
    words = (registered | set(WORDS.split())) - PLAIN
    named = []
    for file in sorted((PROJECT / folder).rglob("*.py")):
        path = file.relative_to(PROJECT).as_posix()
        allowed = set().union(*(own for start, own in OUR_OWN.items() if path.startswith(start)))
        found = words_in(file.read_text(), words - allowed)
        named += [f"{path}:{number}: {word}" for number, word in found]
    assert not named, "\n".join(named)


def test_a_name_is_found_however_it_is_spelled():
    source = "_RUFF = 1\ntrust(it)\nclass MavenLog: ...\n# as in JavaScript"
    found = words_in(source, {"ruff", "rust", "maven", "java", "javascript"})
    assert found == [(1, "ruff"), (3, "maven"), (4, "javascript")]
