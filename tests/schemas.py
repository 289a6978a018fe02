"""The JSON Schemas of our records. `python -m tests.schemas` writes them anew."""

import dataclasses
import json
import types
import typing
from collections.abc import Mapping

from tests.support import PROJECT
from validate_core.judge.acceptances import AcceptanceLog
from validate_core.outputs.artifacts import Summary
from validate_core.outputs.choices import Choices
from validate_core.outputs.durations import Durations
from validate_core.outputs.last_run import LastRun
from validate_core.records.bar import Gate
from validate_core.records.codec import SCHEMA_VERSION, stored_keys
from validate_core.records.finding import Finding, Verdict
from validate_core.records.result import Result
from validate_core.records.run import Plan, Scope
from validate_core.shards.record import Shard
from validate_plugins.harness.session_state import SessionState

FINDINGS = tuple[Finding, ...]
_REPORTED = ("epic_id", "round", "verdict", "checks", "findings", "notes", "errors", "escalate")
#: Each schema's name, the file that it describes, and that file's record or fields.
FORMATS = {
    "scope": ("scope.json", Scope),
    "plan": ("plan/checks.yaml", Plan),
    "check-choices": ("plan/check-choices.yaml", {"validate": Choices}),
    "result": ("results/<check_id>.json", Result),
    "summary": ("results/summary.json", Summary),
    "gates-map": ("gates-map.json", {"gates": tuple[Gate, ...]}),
    "findings": ("findings.yaml", {"findings": FINDINGS, "notes": FINDINGS}),
    "verdict": ("verdict.json", Verdict),
    "report": ("report.yaml", {key: typing.get_type_hints(Verdict)[key] for key in _REPORTED}),
    "durations": ("durations.json", Durations),
    "shard": ("shard.json", Shard),
    "acceptances": (".git/validate/acceptances.json", AcceptanceLog),
    "hook-memory": (".git/validate/hooks/<session>.json", SessionState),
    "last-run": (".git/validate/last.json", LastRun),
}
#: Fields that the files of an earlier release lack.
_OPTIONAL = {
    *("samples", "advisory", "printed", "install_hint", "only_counts"),
    *("plain", "resolved", "must_succeed", "private", "paths", "enforced", "obstacles"),
    *("needs_base", "suggestions"),
    *("functions", "statements", "counts_branches", "changed_branches"),
    "former_id",
    "origin",
    "not_run",
    "tolerated",
    "prompt_drift",
    "unproven_tests",
    "is_posted",
}
#: Other schemas may refer to a definition, so it keeps its name when its class is renamed.
_RELEASED_AS = {"Location": "Place", "CheckpointDecision": "Decision", "PendingStamp": "Intent"}
_SIMPLE = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def schema_text(title, record):
    definitions = {}
    schema = _object(record, definitions)
    schema["properties"] = {"schema_version": {"const": SCHEMA_VERSION}, **schema["properties"]}
    schema["required"].insert(0, "schema_version")
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
    return _layout(head | schema | ({"$defs": definitions} if definitions else {})) + "\n"


def _layout(value, indent=""):
    """Whatever fits on a line stays on one."""
    flat = json.dumps(value)
    if len(indent + flat) <= 80 or not isinstance(value, dict):
        return flat
    inner = indent + "  "
    rows = (f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def _object(record, definitions):
    fields = record
    if dataclasses.is_dataclass(record):
        hints = typing.get_type_hints(record)
        fields = {key: hints[name] for name, key in stored_keys(record).items()}
    properties = {key: _schema(kind, definitions) for key, kind in fields.items()}
    required = [key for key in fields if key not in _OPTIONAL]
    return {"type": "object", "required": required, "properties": properties}


def _schema(kind, definitions):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind in _SIMPLE:
        return {"type": _SIMPLE[kind]}
    if dataclasses.is_dataclass(kind):
        name = _RELEASED_AS.get(kind.__name__, kind.__name__)
        definitions[name] = _object(kind, definitions)
        return {"$ref": f"#/$defs/{name}"}
    if origin is typing.Literal:
        return {"enum": list(arguments)}
    if origin in (types.UnionType, typing.Union):
        if all(argument in _SIMPLE for argument in arguments):
            return {"type": [_SIMPLE[argument] for argument in arguments]}
        return {"anyOf": [_schema(argument, definitions) for argument in arguments]}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema(arguments[1], definitions)}
    if origin is frozenset or arguments[-1] is Ellipsis:
        return {"type": "array", "items": _schema(arguments[0], definitions)}
    return {"type": "array", "prefixItems": [_schema(each, definitions) for each in arguments]}


if __name__ == "__main__":
    for name, described in FORMATS.items():
        (PROJECT / f"schemas/{name}.schema.json").write_text(schema_text(*described))
