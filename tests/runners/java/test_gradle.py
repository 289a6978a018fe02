import pytest

from tests.runners.java import shop
from tests.runners.java.shop import edited, located, outcomes

pytestmark = pytest.mark.slow

# Not executable, as after a commit from Windows.
WRAPPER = 'echo "through the wrapper"\nexec gradle "$@"\n'
BARS = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Coverage | ≥ 50% | |\n"
BARS += "| Build | succeeds | |\n"


def test_a_good_change_runs_every_test_anew_and_measures_coverage(jvm_repo):
    repo = jvm_repo("gradle", {**shop.GRADLE, "gradlew": WRAPPER, "quality.md": BARS})
    assert repo.run("--only", "gradle").json["checks"]["passed"] == 1
    repo.write({"notes.txt": "Gradle takes every task for up to date now."})

    ran = repo.run()

    assert ran.exit == 0, ran
    result = repo.result("gradle")
    assert outcomes(result) == {
        "core/shop.PriceTest.halves()": "passed",
        "extra/shop.PriceTest.halves()": "passed",
        "shop.app.CartTest$OnSale.costs half": "passed",
    }
    titled = next(test for test in result["tests"] if "costs half" in test["id"])
    assert (titled["name"], titled["place"]) == ("costsHalf", {"path": shop.APP_TEST, "line": 12})
    lines = {file["path"]: (file["covered"], file["missed"]) for file in result["coverage"]}
    assert lines == dict.fromkeys([shop.CORE, shop.EXTRA, shop.APP, shop.MODEL], ([5], [3]))
    log = repo.read(result["raw_log_path"])
    assert "through the wrapper" in log
    assert "> Task :core:test\n" in log and "> Task :app:assemble" in log
    assert result["measures"]["build_failures"] == 0
    assert "Daemon will be stopped at the end of the build" in log


def test_an_ignored_failure_is_a_regression_and_other_projects_are_left_out(jvm_repo):
    ignoring = shop.GRADLE_ROOT + "subprojects { test.ignoreFailures = true }\n"
    repo = jvm_repo("gradle", {**shop.GRADLE, "build.gradle": ignoring})
    repo.write({shop.MODEL: edited(shop.ITEM, "return 8", "return 10")})

    ran = repo.run("--only", "gradle")

    found = ran.finding(id="gradle")
    assert (found["kind"], found["location"]) == ("regression-broken", f"{shop.APP_TEST}:13")
    assert found["reproduce"] == "gradle :app:test --tests 'shop.app.CartTest$OnSale.costsHalf'"
    assert outcomes(repo.result("gradle")) == {"shop.app.CartTest$OnSale.costs half": "failed"}


def test_a_compile_error_and_an_exit_in_a_test_are_both_reported(jvm_repo):
    repo = jvm_repo("gradle", shop.GRADLE)
    repo.write({shop.APP: edited(shop.CART, "shop.model.Item.cents()", "pence")})
    # A test that is skipped on purpose must not be taken for an exit.
    disabled = edited(shop.PRICE_TEST, "@Test", "@Test @org.junit.jupiter.api.Disabled")
    repo.write({shop.CORE_TEST: disabled})
    repo.write({shop.EXTRA: edited(shop.PRICE, "return", "System.exit(0); return")})

    ran = repo.run("--only", "gradle")

    assert "variable pence" in ran.finding(id="gradle", location=f"{shop.APP}:5")["citation"]
    cut = ran.finding(id="gradle", kind="check-errored")
    assert ":extra:test did not run to their end" in cut["citation"]
    assert cut["location"] == f"{shop.EXTRA_TEST}:9"


def test_tasks_that_run_no_test_are_errors(jvm_repo):
    integration = "app/src/integration/java/shop/app/CartIT.java"
    without_platform = "test { useJUnit(); failOnNoDiscoveredTests = false }"
    without_classes = "check.dependsOn tasks.register('integration', Test)\n"
    files = {
        "core/build.gradle": "test.enabled = false",
        "extra/build.gradle": "dependencies { testImplementation 'junit:junit:4.13.2' }",
        "build.gradle": edited(shop.GRADLE_ROOT, "test { useJUnitPlatform() }", without_platform),
        "app/build.gradle": shop.GRADLE["app/build.gradle"] + without_classes,
        integration: shop.CART_TEST.replace("CartTest", "CartIT"),
    }
    repo = jvm_repo("gradle", {**shop.GRADLE, **files})

    ran = repo.run("--only", "gradle")

    found = located(ran, "gradle")
    assert found.keys() == {shop.CORE_TEST, shop.EXTRA_TEST, shop.APP_TEST, integration}, ran
    assert repo.result("gradle")["exit"] == 0


def test_checkstyle_has_a_check_of_its_own_where_old_findings_are_notes(jvm_repo):
    source = "src/main/java/shop/Price.java"
    repo = jvm_repo(
        "gradle",
        {
            "build.gradle": "plugins { id 'java'; id 'checkstyle' }\nrepositories.mavenCentral()",
            "config/checkstyle/checkstyle.xml": shop.CHECKSTYLE_RULES,
            source: edited(shop.PRICE, "        return", "        cents += 0;;\n        return"),
        },
    )

    ran = repo.run("--only", "gradle,checkstyle")

    assert [note["location"] for note in ran.notes if note["id"] == "checkstyle"] == [f"{source}:5"]
    assert {repo.result(name)["status"] for name in ("gradle", "checkstyle")} == {"pass"}
