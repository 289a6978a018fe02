"""nox's sessions, as far as they can be read without running the noxfile."""

from __future__ import annotations

import ast
import shlex
from collections.abc import Iterator, Mapping

from validate_core.api import Location, Tree, join_path
from validate_runners.common.own_checks.model import UNKNOWN, Task
from validate_runners.common.own_checks.requirements import from_arguments

Constants = Mapping[str, list[str]]


def tasks(tree: Tree, folder: str) -> Iterator[Task]:
    """Yield a task for each `session.run`."""
    path = join_path(folder, "noxfile.py")
    try:
        module = ast.parse(tree.read_source(path))
    except (SyntaxError, ValueError, RecursionError):
        return  # Safe: the checks are then detected without it, and a linter cites the error.
    constants = _constants(module.body, {})
    for function in module.body:
        if isinstance(function, ast.FunctionDef) and (name := _session_name(function)):
            known = _constants(function.body, constants)
            calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
            installs = (_arguments(call, known) for call in calls if _method(call) == "install")
            requirements = [r for words in installs for r in from_arguments(tree, folder, words)]
            for call in sorted(calls, key=lambda call: call.lineno):
                if _method(call) == "run":
                    text, place = shlex.join(_arguments(call, known)), Location(path, call.lineno)
                    env = _session_variables(function) | _variables(call)
                    may_fail = any(each.arg == "success_codes" for each in call.keywords)
                    yield Task("nox", name, text, place, folder, env, tuple(requirements), may_fail)


def _session_name(function: ast.FunctionDef) -> str | None:
    for decorator in function.decorator_list:
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        if ast.unparse(call.func).rpartition(".")[2] == "session":
            names = (_words(each.value, {}) for each in call.keywords if each.arg == "name")
            return "".join(next(names, [function.name]))
    return None


def _method(call: ast.Call) -> str:
    """Return the name of a method that is called on the session."""
    match call.func:
        case ast.Attribute(value=ast.Name(id="session" | "s"), attr=method):
            return method
    return ""


def _constants(body: list[ast.stmt], outer: Constants) -> Constants:
    known = dict(outer)
    for statement in body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            known[statement.targets[0].id] = _words(statement.value, known)[:100]
    return known


def _arguments(call: ast.Call, known: Constants) -> list[str]:
    return [word for argument in call.args for word in _words(argument, known)]


def _words(node: ast.expr, known: Constants) -> list[str]:
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.Name(id=name):
            return known.get(name, [UNKNOWN])
        case ast.Starred(value=inner):
            return _words(inner, known)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [word for item in items for word in _words(item, known)]
        case ast.Attribute(attr="posargs"):
            return []
        case ast.BoolOp(op=ast.Or(), values=choices):
            return next(filter(None, (_words(choice, known) for choice in choices)), [])
    return [UNKNOWN]


def _session_variables(function: ast.FunctionDef) -> dict[str, str]:
    env = {}
    for statement in function.body:
        match statement:
            case ast.Assign([ast.Subscript(ast.Attribute(attr="env"), key)], value):
                env["".join(_words(key, {}))] = "".join(_words(value, {}))
    return env


def _variables(call: ast.Call) -> dict[str, str]:
    for keyword in call.keywords:
        if keyword.arg == "env" and isinstance(keyword.value, ast.Dict):
            pairs = zip(keyword.value.keys, keyword.value.values, strict=True)
            return {"".join(_words(k, {})): "".join(_words(v, {})) for k, v in pairs if k}
    return {}
