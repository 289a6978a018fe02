"""Java, with the other languages that Maven and Gradle build: their files and their tests."""

from __future__ import annotations

from collections.abc import Mapping

from validate_core.api import (
    Commands,
    Language,
    ProjectLayout,
    StatementRules,
    TestFiles,
    TestOutput,
    TestRunSigns,
    lazy_imports,
)

with lazy_imports():
    import tree_sitter_java

    from validate_runners.java import mentions, statements
    from validate_runners.java.queries import measured, nodes, product, replay, settings, suite


def _grammar() -> object:
    return tree_sitter_java.language()


class Java(Language):
    name = "java"
    title = "JVM"
    suffixes = (".java", ".kt", ".scala", ".groovy")
    grammars = {".java": _grammar}
    runners = ("java",)
    version_names = ("java", "jdk")
    test_suffixes = (".java", ".kt", ".scala")
    order = 50
    layout = ProjectLayout(
        manifests=("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle*", "build.sbt"),
        inherited_settings=r"\.(gradle|kts)$",
        git_libraries=("jgit", "grgit", "git-commit-id", "git-version", "axion-release"),
    )
    test_files = TestFiles(
        path=r"(^|/)(tests?|src/\w+Test)/|(Tests?|Spec|Suite)\.\w+$",
        source=r"@(Parameterized)?Test\b|\b(extends|:) \w*(TestCase|Spec|Suite|Specification)\b",
        frameworks=("junit", "testng", "mockito"),
    )
    commands = Commands(
        test="mvn test",
        runs_tests=(
            r"\bmvn[wd]?\b.* (test|verify|package|install)\b|\b(sbt|mill|ant)\b.*\btest"
            r"|\bgradlew?\b.*[ :](\w*[tT]est\w*|check|build)\b"
            r"|\borg\.(junit|testng)\b|junit-platform"
        ),
        runs_no_tests=(
            r" (-DskipTests|-D(skipTests|maven\.test\.skip)=true|-x test|--exclude-task test)( |$)"
        ),
        other_programs=r"javac",
    )
    test_run = TestRunSigns(
        frameworks=("junit", "testng", "surefire"),
        variables=(
            "surefire.test.class.path",
            "surefire.real.class.path",
            "org.gradle.test.worker",
        ),
    )
    test_output = TestOutput(
        passed=r"Tests run: [1-9]|\d+ tests successful",
        no_tests=r"\] (No tests to run|Tests are skipped)\.|Tests run: 0,",
        failed=r"^\[ERROR\] Tests run: ",
    )

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    @property
    def suite_queries(self) -> suite.JavaSuite:
        return suite.JavaSuite()

    @property
    def suite_settings(self) -> settings.JavaSuiteSettings:
        return settings.JavaSuiteSettings()

    @property
    def product_queries(self) -> product.JavaProductQueries:
        return product.JavaProductQueries()

    @property
    def source_queries(self) -> measured.JavaSourceQueries:
        return measured.JavaSourceQueries()

    @property
    def replay_queries(self) -> replay.JavaReplayQueries:
        return replay.JavaReplayQueries()

    @property
    def stack(self) -> mentions.JavaStack:
        return mentions.JavaStack()

    @property
    def statement_rules(self) -> StatementRules:
        return statements.JavaStatements()
