"""Java, with the other languages that Maven and Gradle build: their files and their tests."""

from __future__ import annotations

from collections.abc import Mapping

from validate_core.api import Language, lazy_imports

with lazy_imports():
    import tree_sitter_java

    from validate_runners.java.queries import nodes


def _grammar() -> object:
    return tree_sitter_java.language()


class Java(Language):
    name = "java"
    title = "JVM"
    suffixes = (".java", ".kt", ".scala", ".groovy")
    grammars = {".java": _grammar}
    runners = ("java",)
    version_names = ("java", "jdk")
    manifests = ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle*", "build.sbt")
    test_suffixes = (".java", ".kt", ".scala")
    test_path = r"(^|/)(tests?|src/\w+Test)/|(Tests?|Spec|Suite)\.\w+$"
    test_source = r"@(Parameterized)?Test\b|\b(extends|:) \w*(TestCase|Spec|Suite|Specification)\b"
    test_command = "mvn test"
    runs_tests = (
        r"\bmvn[wd]?\b.* (test|verify|package|install)\b|\b(sbt|mill|ant)\b.*\btest"
        r"|\bgradlew?\b.*[ :](\w*[tT]est\w*|check|build)\b|\borg\.(junit|testng)\b|junit-platform"
    )
    output_passed = r"Tests run: [1-9]|\d+ tests successful"
    output_no_tests = r"\] (No tests to run|Tests are skipped)\.|Tests run: 0,"
    output_failed = r"^\[ERROR\] Tests run: "

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES
