"""Replay where one stale test would keep all the others from compiling."""

import pytest

from tests.plugins.guard.guarding import blocked
from tests.runners.dotnet import solution
from tests.runners.dotnet.conftest import dotnet_repo, shop  # noqa: F401
from tests.runners.java import shop as java
from tests.runners.java.conftest import jvm_repo  # noqa: F401

pytestmark = pytest.mark.slow

PRICE, TESTS = "src/main/java/shop/Price.java", "src/test/java/shop/PriceTest.java"
ALIVE = "    @Test\n    void alive() { assertEquals(0, Price.half(0)); }\n"
LEGACY = "    @Test\n    void negates() { assertEquals(-1, Price.legacy(1)); }\n"


def with_members(source, members):
    return source.rstrip().removesuffix("}") + members + "}\n"


def config(runner):
    check = f"{{check_id: unit, runner: {runner}, class: tests}}"
    return {"validate.yaml": f"detect: false\nchecks:\n- {check}\n"}


def test_maven_replays_a_deleted_test_beside_a_removed_feature(jvm_repo):  # noqa: F811
    price = with_members(java.PRICE, "    static int legacy(int n) { return -n; }\n")
    tests = with_members(java.PRICE_TEST, ALIVE + LEGACY)
    repo = jvm_repo(
        "mvn", {**config("java"), "pom.xml": java.root_pom(modules=()), PRICE: price, TESTS: tests}
    )
    only_alive = java.PRICE_TEST.partition("    @Test")[0] + ALIVE + "}\n"
    repo.write({PRICE: java.PRICE.replace("/ 2", "/ 3"), TESTS: only_alive})

    ran = repo.run()

    assert blocked(ran) == {f"{TESTS}:9": "test-deleted"}
    assert any("along with `legacy`" in note["citation"] for note in ran.notes)


def test_gradle_replays_with_the_filters_of_the_base(jvm_repo):  # noqa: F811
    build = java.GRADLE_ROOT.replace("subprojects", "allprojects")
    tests = with_members(java.PRICE_TEST, ALIVE)
    files = {"settings.gradle": "", "build.gradle": build, PRICE: java.PRICE, TESTS: tests}
    repo = jvm_repo("gradle", config("java") | files)
    narrowed = build.replace("Platform()", "Platform(); filter { excludeTestsMatching '*halves' }")
    repo.write({PRICE: java.PRICE.replace("/ 2", "/ 3"), "build.gradle": narrowed})

    assert blocked(repo.run()) == {"build.gradle:8": "test-deselected"}


def test_dotnet_replays_a_test_that_lost_its_attribute(dotnet_repo, shop):  # noqa: F811
    tests = with_members(
        solution.TESTS_SOURCE, "    [Mini.Check] public static void Alive() => Price.Half(0);\n"
    )
    listed = solution.solution("App", "App.Tests", "Mini.TestAdapter")
    repo = dotnet_repo(
        {**config("dotnet"), **shop, "Shop.slnx": listed, solution.PRICE_TESTS: tests}
    )
    repo.write(
        {
            solution.PRICE: solution.PRICE_SOURCE.replace("/ 2", "/ 3"),
            solution.PRICE_TESTS: tests.replace("    [Mini.Check]\n", ""),
        }
    )

    cited = repo.run().finding(rule="test-deselected", location=f"{solution.PRICE_TESTS}:5")

    assert "expected 5, got 3" in cited["citation"]
