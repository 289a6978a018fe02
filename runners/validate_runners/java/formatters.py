"""The formatter for a bar, in a build without Spotless."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from validate_core.api import Check, PlanContext, Tree, check_id_for
from validate_runners.common import formatting
from validate_runners.common.builds.modules import Build

TOOL = "java-format"
#: Maven's plugins, each with the goal that rewrites the sources.
_GOALS = (
    "com.spotify.fmt:fmt-maven-plugin:format",
    "com.coveo:fmt-maven-plugin:format",
    "net.revelc.code.formatter:formatter-maven-plugin:format",
    "io.spring.javaformat:spring-javaformat-maven-plugin:apply",
    "com.hubspot.maven.plugins:prettier-maven-plugin:write",
)
_OTHER = re.compile(r"<artifactId>([\w.-]*format[\w.-]*-plugin)<")
#: It runs google-java-format, and needs Java 11.
_DEFAULT = "com.spotify.fmt:fmt-maven-plugin:2.27:format"
_MAX_SAMPLED = 50


def checks(built: Check, build: Build[Any], context: PlanContext) -> Iterator[Check]:
    tree, tool = context.tree, built.options["tool"]
    if not tree.under(build.folder, ".java"):
        return
    check = replace(built, check_id=check_id_for(TOOL, build.folder), check_class="lint", tool=TOOL)
    text = "".join(tree.read_source(module.file) for module in build.modules)
    own = next((g for g in _GOALS if all(f">{part}<" in text for part in g.split(":")[:2])), None)
    if tool != "maven":
        yield formatting.unanswered(check, "the Gradle build doesn't set up Spotless")
    elif own:
        check = replace(check, options={"tool": tool, "goals": own})
        yield formatting.for_bar(check, f"the build sets up {own.split(':')[1]}")
    elif other := _OTHER.search(text):
        yield formatting.unanswered(check, f"the project formats with {other[1]}")
    else:
        style = _style(tree, build.folder)
        check = replace(check, options={"tool": tool, "goals": f"{_DEFAULT} -Dstyle={style}"})
        why = f"the build names no formatter, so google-java-format's `{style}` style stands in"
        yield formatting.for_bar(check, why)


def _style(tree: Tree, folder: str) -> str:
    """Return the style whose indent most files have: two spaces, or four."""
    texts = map(tree.read_source, tree.under(folder, ".java")[:_MAX_SAMPLED])
    narrow = [bool(re.search(r"(?m)^  \w", text)) for text in texts]
    return "google" if 2 * sum(narrow) > len(narrow) else "aosp"
