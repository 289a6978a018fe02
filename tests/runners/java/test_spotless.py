"""Spotless is a check of its own, which cites each new hunk and writes nothing."""

import pytest

from tests.runners.java import shop
from tests.runners.lint.checks import lens

pytestmark = pytest.mark.slow

SOURCE = "src/main/java/shop/Price.java"
OLD = shop.PRICE.replace("package shop;", "package shop;  ")
MAVEN_PLUGIN = """
<plugin>
  <groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId>
  <version>2.43.0</version>
  <configuration><java><trimTrailingWhitespace/></java></configuration>
  <executions>
    <execution><phase>validate</phase><goals><goal>check</goal></goals></execution>
  </executions>
</plugin>
"""
GRADLE_BUILD = """\
buildscript {
    repositories { mavenCentral() }
    dependencies { classpath 'com.diffplug.spotless:spotless-plugin-gradle:7.2.1' }
}
apply plugin: 'java'
apply plugin: 'com.diffplug.spotless'
spotless { java { trimTrailingWhitespace() } }
"""


def test_under_maven_only_the_new_hunk_blocks(jvm_repo):
    repo = jvm_repo("mvn", {"pom.xml": shop.root_pom((), MAVEN_PLUGIN), SOURCE: OLD})
    changed = OLD.replace("/ 2;", "/ 2;  ")
    repo.write({SOURCE: changed})

    ran = repo.run("--only", "spotless", "--only", "maven")

    assert repo.result("maven")["status"] == "pass"
    finding = ran.finding(id="spotless", blocks=True)
    assert finding["location"] == f"{SOURCE}:5"
    assert "\n+        return cents / 2;" in finding["citation"]
    assert repo.read(SOURCE) == changed


def test_under_gradle_an_old_hunk_fails_neither_it_nor_the_build(jvm_repo):
    repo = jvm_repo("gradle", {"build.gradle": GRADLE_BUILD, "settings.gradle": "", SOURCE: OLD})

    repo.run("--only", "spotless", "--only", "gradle")

    assert [repo.result(name)["status"] for name in ("spotless", "gradle")] == ["pass", "pass"]
    (hunk,) = repo.result("spotless")["diagnostics"]
    assert hunk["place"] == {"path": SOURCE, "line": 1}
    assert repo.read(SOURCE) == OLD


def test_a_bar_gets_the_nearest_google_style_where_the_build_names_no_formatter(jvm_repo):
    source = "package shop;\n\nclass Price {\n    int a;\n    int  b;\n}\n"
    files = {"pom.xml": shop.root_pom((), ""), SOURCE: source}
    repo = jvm_repo("mvn", files | lens("Formatting", "clean"))
    citation = repo.run("--only", "java-format").finding(id="formatting")["citation"]
    assert f"{SOURCE}:5" in citation and f"{SOURCE}:4" not in citation
    assert repo.read(SOURCE) == source
