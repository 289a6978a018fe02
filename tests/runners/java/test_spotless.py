"""Spotless is a check of its own, which cites each new hunk and writes nothing."""

import pytest

from tests.runners.java import shop

pytestmark = pytest.mark.slow

SOURCE = "src/main/java/shop/Price.java"
OLD = shop.PRICE.replace("package shop;", "package shop;  ")
MAVEN_PLUGIN = """
<plugin>
  <groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId>
  <version>2.43.0</version>
  <configuration><java><trimTrailingWhitespace/></java></configuration>
  <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions>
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
BUILDS = {
    "mvn": {"pom.xml": shop.root_pom((), MAVEN_PLUGIN)},
    "gradle": {"build.gradle": GRADLE_BUILD, "settings.gradle": "rootProject.name = 'shop'\n"},
}


@pytest.mark.parametrize("tool", BUILDS)
def test_only_the_new_hunk_blocks(jvm_repo, tool):
    repo = jvm_repo(tool, BUILDS[tool] | {SOURCE: OLD})
    changed = OLD.replace("/ 2;", "/ 2;  ")
    repo.write({SOURCE: changed})

    ran = repo.run("--only", "spotless", "--only", {"mvn": "maven"}.get(tool, tool))

    assert [(each["id"], each["location"]) for each in ran.findings] == [
        ("spotless", f"{SOURCE}:5")
    ]
    assert "\n+        return cents / 2;" in ran.findings[0]["citation"]
    assert repo.read(SOURCE) == changed
