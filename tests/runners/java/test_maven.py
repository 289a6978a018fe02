import pytest

from tests.runners.java import shop
from tests.runners.java.shop import edited, located, module_pom, outcomes, plugin
from tests.runners.lint.checks import lens

pytestmark = pytest.mark.slow

WRAPPER = '#!/bin/sh\necho "through the wrapper, on ${JAVA_HOME:?}"\nexec mvn "$@"\n'
FAILSAFE = plugin(
    "failsafe",
    "<executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals>"
    "</execution></executions><configuration><runOrder>alphabetical</runOrder></configuration>",
)
SIGNING = plugin(
    "gpg", "<executions><execution><goals><goal>sign</goal></goals></execution></executions>"
)
ONE_MODULE = {
    "pom.xml": shop.root_pom(modules=()),
    "src/main/java/shop/Price.java": shop.PRICE,
    "src/test/java/shop/PriceTest.java": shop.PRICE_TEST,
}


def surefire(settings):
    return plugin("surefire", f"<configuration>{settings}</configuration>")


def test_a_good_change_tests_its_module_alone_and_is_remembered(jvm_repo):
    signing = module_pom("app", ["core", "model"], SIGNING)
    repo = jvm_repo("mvn", {**shop.MAVEN, "mvnw": WRAPPER, "app/pom.xml": signing})
    repo.write({shop.APP: shop.CART + "// Prices are in cents.\n"})

    ran = repo.run()

    assert ran.exit == 0, ran
    result = repo.result("maven")
    (test,) = result["tests"]
    assert (test["name"], test["suite"]) == ("costsHalf", "shop.app.CartTest$OnSale")
    assert test["place"] == {"path": shop.APP_TEST, "line": 12}
    log = repo.read(result["raw_log_path"])
    assert "through the wrapper" in log
    assert "Running shop.PriceTest" not in log
    assert not (repo.root / "extra/target").exists()
    assert repo.run().exit == 0
    assert repo.result("maven")["cached"]


def test_a_bug_is_cited_in_its_module_and_in_the_one_that_uses_it(jvm_repo):
    ignoring = surefire("<testFailureIgnore>true</testFailureIgnore>")
    repo = jvm_repo("mvn", {**shop.MAVEN, "pom.xml": shop.root_pom(plugins=ignoring)})
    repo.write({shop.CORE: edited(shop.PRICE, "cents / 2", "cents / (cents - 8) + 1")})

    ran = repo.run()

    assert ran.exit == 1, ran
    found = located(ran, "maven")
    assert found.keys() == {f"{shop.CORE_TEST}:10", f"{shop.CORE}:5"}
    assert {each["kind"] for each in found.values()} == {"regression-broken"}
    assert "expected: <5> but was: <6>" in found[f"{shop.CORE_TEST}:10"]["citation"]
    assert "-Dtest=shop.PriceTest#halves" in found[f"{shop.CORE_TEST}:10"]["reproduce"]


def test_a_compile_error_is_cited_and_old_reports_are_not_read(jvm_repo):
    repo = jvm_repo("mvn", shop.MAVEN | lens("Build", "succeeds"))
    old = '<testsuite name="Old" tests="1"><testcase classname="Old" name="passes"/></testsuite>'
    repo.write({"app/target/surefire-reports/TEST-Old.xml": old})
    repo.write({shop.CORE: edited(shop.PRICE, "cents / 2", "pence / 2")})

    ran = repo.run("--only", "maven")

    found = located(ran, "maven")
    assert list(found) == [f"{shop.CORE}:5"], ran
    assert "cannot find symbol; symbol: variable pence" in found[f"{shop.CORE}:5"]["citation"]
    assert list(outcomes(repo.result("maven"))) == ["extra/shop.PriceTest.halves"]
    assert repo.result("maven")["measures"]["build_failures"] == 1


def test_each_module_with_test_sources_must_show_tests(jvm_repo):
    integration = "app/src/test/java/shop/app/CartIT.java"
    files = {
        **shop.MAVEN,
        "core/pom.xml": module_pom("core", plugins=surefire("<skipTests>true</skipTests>")),
        "extra/pom.xml": module_pom("extra", plugins=surefire("<groups>none</groups>")),
        "app/pom.xml": module_pom("app", ["core", "model"], FAILSAFE, "<skipITs>true</skipITs>"),
        integration: shop.CART_TEST.replace("CartTest", "CartIT"),
    }
    repo = jvm_repo("mvn", files)

    ran = repo.run("--only", "maven")

    found = located(ran, "maven")
    assert found.keys() == {shop.CORE_TEST, shop.EXTRA_TEST, integration}, ran
    assert {each["rule"] for each in found.values()} == {"no-tests-ran"}
    assert repo.result("maven")["exit"] == 0


def test_a_new_test_class_that_surefire_passes_over_blocks_unless_it_is_tagged(jvm_repo):
    repo = jvm_repo("mvn", ONE_MODULE)
    misnamed, tagged = (f"src/test/java/shop/{name}.java" for name in ("PriceCheck", "PriceSoak"))
    soak = '@org.junit.jupiter.api.Tag("slow") class PriceSoak'
    repo.write({misnamed: edited(shop.PRICE_TEST, "PriceTest", "PriceCheck")})
    repo.write({tagged: edited(shop.PRICE_TEST, "class PriceTest", soak)})

    found = located(repo.run("--only", "maven", "--fail-fast"), "maven")

    assert {place: each["rule"] for place, each in found.items()} == {misnamed: "tests-not-run"}


def test_an_exit_in_a_test_is_an_error_and_failsafe_is_read(jvm_repo):
    repo = jvm_repo("mvn", {**ONE_MODULE, "pom.xml": shop.root_pom((), FAILSAFE)})
    exits = edited(shop.PRICE_TEST, "assertEquals(5, Price.half(10))", "System.exit(0)")
    repo.write({"src/test/java/shop/QuitIT.java": exits.replace("PriceTest", "QuitIT")})
    failing = edited(shop.PRICE_TEST, "assertEquals(5", "assertEquals(7")
    repo.write({"src/test/java/shop/PriceIT.java": failing.replace("PriceTest", "PriceIT")})

    ran = repo.run("--only", "maven")

    assert "did not run to their end" in ran.finding(id="maven", kind="check-errored")["citation"]
    assert ran.finding(location="src/test/java/shop/PriceIT.java:10")["kind"] == "check-failed"


COVERAGE_BAR = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Coverage | ≥ 80% | |\n"


def test_a_bar_brings_coverage_of_every_module_even_one_with_no_tests(jvm_repo):
    bars = COVERAGE_BAR + "| Build | succeeds | |\n"
    repo = jvm_repo("mvn", {**shop.MAVEN, "quality.md": bars})
    repo.write({shop.EXTRA: shop.PRICE + "\n"})

    ran = repo.run("--only", "maven")

    result = repo.result("maven")
    lines = {file["path"]: (file["covered"], file["missed"]) for file in result["coverage"]}
    assert lines == dict.fromkeys([shop.CORE, shop.EXTRA, shop.APP, shop.MODEL], ([5], [3])), ran
    assert result["measures"]["coverage_pct"] == result["measures"]["function_coverage_pct"] == 50
    assert result["measures"]["build_failures"] == 0
    assert ran.finding(id="coverage")["kind"] == "gate-failed"
    assert outcomes(result) == {
        "core/shop.PriceTest.halves": "passed",
        "extra/shop.PriceTest.halves": "passed",
        "shop.app.CartTest$OnSale.costsHalf": "passed",
    }


def test_an_argline_that_drops_the_agent_leaves_coverage_unmeasured(jvm_repo):
    pom = shop.root_pom((), surefire("<argLine>-Xmx256m</argLine>"))
    repo = jvm_repo("mvn", {**ONE_MODULE, "pom.xml": pom, "quality.md": COVERAGE_BAR})

    ran = repo.run("--only", "maven")

    assert "@{argLine}" in ran.finding(id="maven", location="pom.xml")["citation"]
    assert "coverage_pct" not in repo.result("maven")["measures"]


def test_only_a_new_checkstyle_finding_blocks_though_the_pom_fails_on_any(jvm_repo):
    checkstyle = plugin(
        "checkstyle",
        "<executions><execution><id>style</id><phase>validate</phase>"
        "<goals><goal>check</goal></goals><configuration><failsOnError>true</failsOnError>"
        "<configLocation>rules.xml</configLocation></configuration></execution></executions>",
    )
    source = "src/main/java/shop/Price.java"
    old = edited(shop.PRICE, "        return", "        cents += 0;;\n        return")
    files = {"pom.xml": shop.root_pom((), checkstyle), "rules.xml": shop.CHECKSTYLE_RULES}
    repo = jvm_repo("mvn", {**ONE_MODULE, **files, source: old})
    repo.write({source: edited(old, "        return", "        cents *= 1;;\n        return")})

    ran = repo.run("--only", "maven,checkstyle")

    assert list(located(ran, "checkstyle")) == [f"{source}:6"], ran
    assert [note["location"] for note in ran.notes if note["id"] == "checkstyle"] == [f"{source}:5"]
    assert repo.result("maven")["status"] == "pass"


def test_pmd_and_spotbugs_cite_their_lines(jvm_repo):
    spotbugs = (
        "<plugin><groupId>com.github.spotbugs</groupId>"
        "<artifactId>spotbugs-maven-plugin</artifactId><version>4.9.8.1</version></plugin>"
    )
    source = "src/main/java/shop/Price.java"
    buggy = edited(shop.PRICE, "return cents / 2;", "String none = null;\nreturn none.length();")
    buggy = edited(buggy, "public class Price {", "public class Price { private int unused;")
    pom = shop.root_pom((), plugin("pmd") + spotbugs)
    repo = jvm_repo("mvn", {"pom.xml": pom, source: buggy})

    ran = repo.run("--only", "pmd,spotbugs")

    found = {(note["id"], note["rule"], note["location"]) for note in ran.notes}
    assert ("pmd", "UnusedPrivateField", f"{source}:3") in found, ran
    assert ("spotbugs", "NP_ALWAYS_NULL", f"{source}:6") in found
    assert {repo.result(name)["status"] for name in ("pmd", "spotbugs")} == {"pass"}


def test_a_broken_pom_is_cited_at_its_line(jvm_repo):
    repo = jvm_repo("mvn", shop.MAVEN)
    repo.write({"core/pom.xml": edited(module_pom("core"), "<properties>", "<propertys>")})

    ran = repo.run("--only", "maven")

    assert list(located(ran, "maven")) == ["core/pom.xml:5"], ran


def test_a_declared_command_has_its_reports_found(jvm_repo):
    config = "checks:\n  - {check_id: unit, runner: java, class: tests, command: mvn -q test}\n"
    repo = jvm_repo("mvn", {**ONE_MODULE, "validate.yaml": config})

    assert not located(repo.run("--only", "unit"), "unit")
    assert outcomes(repo.result("unit")) == {"shop.PriceTest.halves": "passed"}

    repo.commit({"validate.yaml": config.replace("mvn -q test", "'true'")})
    ran = repo.run("--only", "unit")
    assert "wrote no test report" in ran.finding(id="unit", kind="check-errored")["citation"]
