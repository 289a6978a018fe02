"""The status of Sonar's quality gate, with its words in bars."""

from __future__ import annotations

from validate_core.api import Measure, Topic

_SONAR = Topic(
    "sonar",
    qualifiers="pass new scan",
    synonyms={"sonar": ("sonarqube", "sonarcloud")},
    priority=120,
)

MEASURES = (Measure("sonar_gate", kind="status", topic=_SONAR),)
