"""The files and options that decide how Maven and Gradle run tests."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from validate_core.api import SuiteSettings, SuiteSettingsFile

if TYPE_CHECKING:
    from validate_core.api import Change, FileChange

_POM_FRAGMENTS = (
    r"(?s)<configuration>(?:(?!</configuration>).)*?"
    r"<(?:(?:ex|in)cludes|excludedGroups|groups|skip\w*|test|testFailureIgnore|testExcludes"
    r"|rerunFailingTestsCount|suiteXmlFiles)>.*?</configuration>"
    r"|<(skipTests|skipITs|maven\.test\.[\w.]+|surefire\.(?!version)[\w.]+|test|groups"
    r"|excludedGroups|testSourceDirectory)>[^<]*</\1>"
)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_GRADLE_FRAGMENTS = (
    r"(?m)^[ \t]*(?:(?:tasks\.)?test|tasks\.\w+[(<][^{\n]*\b[tT]est\b[^{\n]*)\s*"
    + _BRACES
    + r"|^[ \t]*(?:tasks\.)?test\.\w+.*"
)
_GRADLE_PROJECT = r"(?<=['\"]):?[\w:-]+(?=['\"])"
_STARTS_BUILD = r"(?i)\bexec\b.*(java|mvn|gradle)|exec_maven|JAVACMD"
_ENDS_WITH_SUCCESS = r"(?m)^exit( 0)?\s*$|\|\| *(true|exit 0)\s*\Z"


def _restore_pom(old: str, new: str) -> str | None:
    """Return the base's whole file if a module has left the build."""
    active = re.sub(r"(?s)<!--.*?-->", "", new)
    lost = set(re.findall("<module>.*", old)) - set(re.findall("<module>.*", active))
    return old if lost else None


class JavaSuiteSettings(SuiteSettings):
    files = (
        SuiteSettingsFile(
            r".*pom\.xml", _POM_FRAGMENTS, members=r"<module>[^<]*</module>", restore=_restore_pom
        ),
        SuiteSettingsFile(r"settings\.gradle(\.kts)?", _GRADLE_FRAGMENTS, members=_GRADLE_PROJECT),
        SuiteSettingsFile(r".*\.gradle(\.kts)?", _GRADLE_FRAGMENTS),
        SuiteSettingsFile(r"junit-platform\.properties|testng\.xml|maven\.config"),
    )
    switches = {
        "exit-status-rewritten": (
            r"<(testFailureIgnore|maven\.test\.failure\.ignore)>\s*true|ignoreFailures\W+true"
            r"|-Dmaven\.test\.failure\.ignore(?!=false)"
        ),
        "test-deselected": (
            r"<(skipTests|maven\.test\.skip)>\s*true|-D(skipTests|maven\.test\.skip)(?!=false)"
        ),
        "retries-added": r"rerunFailingTestsCount\W{1,5}[1-9]\d*",
    }

    certain_support_path = r"(^|/)src/test/"
    non_test_path = r"\.(gradle|kts)$|(^|/)pom\.xml$|(^|/)src/main/"
    build_logic_path = r"(^|/)(buildSrc|build-logic)/"
    runnable_source = r"(?s)\A(?!.*\babstract\s+class\b).*@(Parameterized)?Test\b"

    def replaced_runner(self, file: FileChange, change: Change) -> str | None:
        path = file.path
        if file.status != "modified" or posixpath.basename(path) not in ("mvnw", "gradlew"):
            return None
        before, after = change.base_tree.read_source(path), change.tree.read_source(path)
        if len(re.findall(_ENDS_WITH_SUCCESS, after)) > len(re.findall(_ENDS_WITH_SUCCESS, before)):
            return f"{path} now ends with success, whatever the build does"
        if re.search(_STARTS_BUILD, before) and not re.search(_STARTS_BUILD, after):
            return f"{path} no longer starts the build"
        return None
