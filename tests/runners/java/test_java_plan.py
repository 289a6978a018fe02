"""What is planned for a build. No JVM is started."""

import os
import shutil

import pytest

from tests.runners.java import shop
from tests.runners.java.shop import module_pom, plugin

LINT_BAR = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Lint | 0 errors | |\n"


def planned(repo):
    ran = repo.validate("plan", "--json")
    assert ran.exit == 0, ran
    return {check["check_id"]: check for check in ran.json["checks"] if check["runner"] == "java"}


def affected(repo, path):
    """The modules that the one check is kept to; None for all."""
    repo.write({path: repo.read(path) + "\n"})
    (check,) = planned(repo).values()
    repo.git("checkout", "--", ".")
    modules = check["options"].get("modules")
    return modules and {key.removesuffix("/pom.xml") for key in modules.split("\n")}


@pytest.mark.parametrize("files", [shop.MAVEN, shop.GRADLE], ids=["maven", "gradle"])
def test_a_change_affects_its_module_and_those_that_use_it(make_repo, files):
    repo = make_repo({**files, "README.md": "A shop"})

    assert affected(repo, shop.CORE) == {"core", "app"}
    assert affected(repo, shop.EXTRA_TEST) == {"extra"}
    assert affected(repo, "README.md") is None
    repo.write({shop.EXTRA: shop.PRICE + "\n"})
    assert "-unaffected" in repo.validate("plan").stdout


def test_a_module_depends_on_one_whose_files_it_reads(make_repo):
    reading = module_pom("extra", properties="<data>../model/src/main/data</data>")
    repo = make_repo({**shop.MAVEN, "extra/pom.xml": reading})

    assert affected(repo, shop.MODEL) == {"model", "app", "extra"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("dependencies { implementation(projects.model) }", {"model", "app", "extra"}),
        ("dependencies { api project(path: ':model') }", {"model", "app", "extra"}),
        ("['model'].each { dependencies.api(project(':' + it)) }", {"model", "app", "extra"}),
        ("// implementation project(':model')", {"model", "app"}),
    ],
)
def test_gradle_dependencies_in_other_spellings(make_repo, script, expected):
    repo = make_repo({**shop.GRADLE, "extra/build.gradle": script})

    assert affected(repo, shop.MODEL) == expected


def test_computed_gradle_settings_leave_no_module_out(make_repo):
    settings = "include 'core', 'model', 'app'\n['extra'].each { include it }\n"
    repo = make_repo({**shop.GRADLE, "settings.gradle": settings})

    assert affected(repo, shop.CORE) is None


def test_builds_are_found_in_folders_but_not_among_test_material(make_repo):
    lone = shop.root_pom(modules=())
    repo = make_repo(
        {
            "api/pom.xml": lone,
            "api/build.gradle": "",
            "api/src/test/java/shop/PriceTest.java": shop.PRICE_TEST,
            "api/src/test/resources/sample/pom.xml": lone,
            "api/src/it/first/pom.xml": lone,
            "tool/build.gradle.kts": "plugins { java; pmd }",
            "tool/buildSrc/build.gradle.kts": "",
            "tool/src/test/java/Helper.java": "class Helper { /* @Test */ }",
        }
    )

    classes = {name: check["class"] for name, check in planned(repo).items()}

    assert classes == {"maven.api": "tests", "gradle.tool": "build", "pmd.tool": "lint"}


def test_a_linter_is_planned_where_it_is_set_up_or_a_bar_asks(make_repo):
    repo = make_repo(shop.MAVEN)
    assert planned(repo).keys() == {"maven"}

    repo.write({"quality.md": LINT_BAR})
    assert planned(repo).keys() == {"maven", "pmd"}

    repo.write({"core/pom.xml": module_pom("core", plugins=plugin("checkstyle"))})
    assert planned(repo).keys() == {"maven", "checkstyle"}


def test_build_output_is_no_part_of_a_change_but_a_package_of_that_name_is(make_repo):
    repo = make_repo(shop.GRADLE)
    repo.write({"core/build/classes/A.class": b"", ".gradle/lock": b""})
    repo.write({"extra/src/main/java/shop/build/Step.java": "package shop.build;"})

    assert planned(repo)["gradle"]["options"]["modules"] == "extra"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("options: {tool: ant}", "maven or gradle"),
        ("class: lint, options: {linter: sonar}", "checkstyle, pmd, spotbugs"),
        ("class: audit", "no class `audit`"),
        ("cwd: core/src", "has no pom.xml"),
        ('options: {args: "-Da=\'b"}', "can't be split"),
    ],
)
def test_a_bad_declaration_is_refused_at_its_line(make_repo, settings, cause):
    config = f"checks:\n  - {{check_id: unit, runner: java, {settings}}}\n"

    ran = make_repo({**shop.MAVEN, "validate.yaml": config}).validate("plan")

    assert ran.exit == 2
    assert "validate.yaml:2" in ran.stderr
    assert cause in " ".join(ran.stderr.split())


def test_a_missing_jdk_is_the_environments_fault(make_repo, tmp_path):
    repo = make_repo(shop.MAVEN)
    (tmp_path / "bin").mkdir()
    os.symlink(shutil.which("git"), tmp_path / "bin/git")
    repo.env |= {"PATH": str(tmp_path / "bin"), "JAVA_HOME": ""}

    found = repo.run("--only", "maven").finding(id="maven")

    assert (found["kind"], found["owner"]) == ("check-errored", "environment")
    assert "java was not found" in found["citation"]
