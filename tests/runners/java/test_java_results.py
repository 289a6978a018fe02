"""Nested, retried and silent tests, and the commands that repeat one."""

import pytest

from tests.runners.java import shop
from tests.runners.java.shop import dependency, edited, plugin

pytestmark = pytest.mark.slow

PRICE, TESTS = "src/main/java/shop/Price.java", "src/test/java/shop"
BUGGY = edited(shop.PRICE, "/ 2", "/ 3")
WITH_TWICE = edited(shop.PRICE, "Price {", "Price { static int twice(int c) { return 2 * c; }")
JUPITER = dependency("org.junit.jupiter", "junit-jupiter", shop.JUNIT, "test")
JUNIT_4 = dependency("junit", "junit", "4.13.2", "test")
# Surefire 2 can't start the latest.
EARLY_JUPITER = dependency("org.junit.jupiter", "junit-jupiter", "5.11.4", "test")
VINTAGE = dependency("org.junit.vintage", "junit-vintage-engine", "5.11.4", "test")
PHRASED = """<configuration><statelessTestsetReporter implementation=
"org.apache.maven.plugin.surefire.extensions.junit5.JUnit5Xml30StatelessReporter">
<usePhrasedTestSuiteClassName>true</usePhrasedTestSuiteClassName>
<usePhrasedTestCaseClassName>true</usePhrasedTestCaseClassName>
<usePhrasedTestCaseMethodName>true</usePhrasedTestCaseMethodName>
</statelessTestsetReporter></configuration>"""
FLOOR = """<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
<version>0.8.14</version><executions><execution><goals><goal>prepare-agent</goal></goals>
</execution><execution><id>floor</id><phase>test</phase><goals><goal>check</goal></goals>
<configuration><rules><rule><limits><limit><counter>METHOD</counter><minimum>0.6</minimum></limit>
</limits></rule></rules></configuration></execution></executions></plugin>"""
GRADLE = f"""\
plugins {{ id 'java'; id 'jacoco' }}
repositories {{ mavenCentral() }}
dependencies {{
    testImplementation 'org.junit.jupiter:junit-jupiter:{shop.JUNIT}'
    testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}}
test {{ useJUnitPlatform() }}
"""
TEST_RETRY = """\
buildscript {
    repositories { mavenCentral() }
    dependencies { classpath 'org.gradle:test-retry-gradle-plugin:1.6.2' }
}
"""


def java(name, body, head="class", framework="org.junit.jupiter.api"):
    asserts = "Assertions" if "jupiter" in framework else "Assert"
    source = (
        f"package shop;\nimport {framework}.*;\nimport static {framework}.{asserts}.*;\n"
        f"{head} {name} {{\n{body}\n}}\n"
    )
    return {f"{TESTS}/{name.split()[0]}.java": source}


HALVES = "@Test public void halves() { assertEquals(5, Price.half(10)); }"
NEW_STYLE = java("ZeroTest", "@Test void keeps() { assertEquals(0, Price.half(0)); }")
OLD_STYLE = java("OldTest", HALVES, "public class", "org.junit")
TWICE = java("TwiceTest", "@Test void doubles() { assertEquals(4, Price.twice(2)); }")


def pom(dependencies=JUPITER, plugins=""):
    return {"pom.xml": edited(shop.root_pom((), plugins), JUPITER, dependencies)}


def test_tests_that_a_new_engine_passes_over_block_until_they_run(jvm_repo):
    # Surefire brings the vintage engine by itself only from version 3.
    old = "<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.2</version></plugin>"
    never_run = java("Soak", HALVES, "public class", "org.junit")
    contract = java("Halving", HALVES, "public abstract class", "org.junit")
    heir = java("HeirTest extends Halving", "", "public class", "org.junit")
    mixed = java("MixedTest", HALVES, "public class", "org.junit")
    base = {PRICE: shop.PRICE, **OLD_STYLE, **never_run, **contract, **heir, **mixed}
    repo = jvm_repo("mvn", {**base, **pom(JUNIT_4, old)})
    more = "@org.junit.jupiter.api.Test void more() { assertEquals(1, Price.half(2)); }"
    added = f"{HALVES}\n\n{more}"
    repo.write(
        pom(JUNIT_4 + EARLY_JUPITER, old) | java("MixedTest", added, "public class", "org.junit")
    )

    ran = repo.run()

    found = ran.finding(rule="test-deselected")
    assert (ran.exit, found["location"]) == (1, f"{TESTS}/HeirTest.java")
    assert "OldTest.halves" in found["citation"]
    assert "MixedTest.halves" in found["citation"]
    assert "Soak" not in found["citation"]
    assert repo.run("--accept", found["fingerprint"]).exit == 0
    repo.write(pom(JUNIT_4 + EARLY_JUPITER + VINTAGE, old))
    assert repo.run().exit == 0


def test_gradle_is_held_to_the_tests_that_ran_at_the_base(jvm_repo):
    junit_4 = "dependencies { testImplementation 'junit:junit:4.13.2' }\n"
    before = edited(GRADLE, "test { useJUnitPlatform() }\n", junit_4)
    repo = jvm_repo("gradle", {PRICE: shop.PRICE, "build.gradle": before, **OLD_STYLE})
    repo.write({"build.gradle": GRADLE + junit_4, **NEW_STYLE})

    found = repo.run().finding(rule="test-deselected")

    assert found["location"] == f"{TESTS}/OldTest.java"


def test_nested_tests_are_found_by_their_class_and_never_taken_for_retries(jvm_repo):
    inner = f'@Nested @DisplayName("on sale") class Sale {{\n@DisplayName("is half")\n{HALVES}\n}}'
    contract = java("Pricing", inner, "abstract class")
    heirs = java("ATest extends Pricing", "") | java("BTest extends Pricing", "")
    settings = pom(plugins=plugin("surefire", PHRASED))
    repo = jvm_repo("mvn", {PRICE: shop.PRICE, **settings, **contract, **NEW_STYLE})
    repo.write(heirs | java("TitledTest", inner, '@DisplayName("Prices") class'))

    ran = repo.run()

    assert (ran.exit, ran.notes) == (0, []), ran
    result = repo.result("maven")
    assert result["measures"]["tests_flaky"] == 0
    assert {"path": f"{TESTS}/TitledTest.java", "line": 7} in [t["place"] for t in result["tests"]]


@pytest.mark.parametrize("tool", ["mvn", "gradle"])
def test_the_command_for_one_test_passes_once_fixed_despite_a_floor(jvm_repo, tool):
    floor = """
        jacocoTestCoverageVerification.violationRules.rule {
            limit { counter = 'METHOD'; minimum = 0.6 }
        }
        test.finalizedBy jacocoTestCoverageVerification
    """
    build = pom(plugins=FLOOR) if tool == "mvn" else {"build.gradle": GRADLE + floor}
    repo = jvm_repo(tool, {PRICE: WITH_TWICE, **build, **java("HalfTest", HALVES), **TWICE})
    repo.env["GRADLE_OPTS"] = "-Dorg.gradle.daemon=false"
    repo.write({PRICE: edited(WITH_TWICE, "/ 2", "/ 3")})

    command = repo.run("--fail-fast").finding(location=f"{TESTS}/HalfTest.java:5")["reproduce"]

    assert repo.command("bash", "-c", command).exit != 0
    repo.write({PRICE: WITH_TWICE})
    assert repo.command("bash", "-c", command).exit == 0


def test_a_pass_on_gradles_retry_is_flaky(jvm_repo):
    retrying = "apply plugin: 'org.gradle.test-retry'\ntest { retry { maxRetries = 1 } }\n"
    warms = """@Test @DisplayName("warms up") void warms() throws Exception {
        assertFalse(new java.io.File("build/warm").createNewFile());
    }"""
    files = {PRICE: shop.PRICE, "build.gradle": TEST_RETRY + GRADLE + retrying}
    repo = jvm_repo("gradle", files | java("WarmTest", warms))
    repo.write({PRICE: shop.PRICE + "// Prices are in cents.\n"})

    ran = repo.run()

    assert ran.exit == 0, ran
    assert [test["flaky"] for test in repo.result("gradle")["tests"]] == [True]


def test_a_run_of_the_base_installs_nothing(jvm_repo, tmp_path):
    command = f'echo "$MAVEN_OPTS" >> {tmp_path}/options; mvn -q test'
    config = f"checks: [{{check_id: own, runner: java, class: tests, command: '{command}'}}]"
    files = {PRICE: shop.PRICE, **pom(), **java("HalfTest", HALVES)}
    repo = jvm_repo("mvn", {**files, "validate.yaml": f"detect: false\n{config}\n"})
    repo.write({PRICE: BUGGY})

    assert repo.run().finding(id="own")["kind"] == "regression-broken"
    here, at_base = (tmp_path / "options").read_text().splitlines()
    assert "maven.install.skip" not in here
    assert "-Dmaven.install.skip=true" in at_base


def test_a_changed_module_of_a_profile_that_is_off_is_unchecked(jvm_repo):
    profile = "<profile><id>all</id><modules><module>extra</module></modules></profile>"
    root = edited(shop.root_pom(["core"]), "<build>", f"<profiles>{profile}</profiles><build>")
    files = {path: text for path, text in shop.MAVEN.items() if path.startswith(("core", "extra"))}
    repo = jvm_repo("mvn", {**files, "pom.xml": root})
    repo.write({shop.EXTRA: BUGGY})

    found = repo.run().finding(kind="unchecked")

    assert (found["location"], found["acceptable"]) == (shop.EXTRA, True)
    repo.write({shop.EXTRA: shop.PRICE, shop.CORE: shop.PRICE + "// Prices are in cents.\n"})
    assert repo.run().exit == 0


def test_a_command_with_its_own_reports_is_held_to_the_tests_that_ran_at_the_base(jvm_repo):
    check = "{check_id: own, command: mvn -q clean test, reports: [target/*-reports/TEST-*.xml]}"
    files = {PRICE: shop.PRICE, **pom(), **java("HalfTest", HALVES), **NEW_STYLE}
    repo = jvm_repo("mvn", {**files, "validate.yaml": f"detect: false\nchecks: [{check}]\n"})
    repo.write({f"{TESTS}/HalfTest.java": None, **java("Halves", HALVES)})

    assert repo.run().finding(rule="test-deselected")["location"].startswith(f"{TESTS}/Halves.java")
