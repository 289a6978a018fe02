"""The names of JVM build files and sources. Every run loads this module."""

GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
SUFFIXES = (".java", ".kt", ".groovy", ".scala")
