"""Which functions differ between two versions of a module, and which may cache a result."""

from __future__ import annotations

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef

_CACHING = re.compile(r"cach|memo|lazy|once|singleton|reify", re.IGNORECASE)
_MUTATORS = ("setdefault", "append", "add", "update", "extend", "insert")


@dataclass(frozen=True)
class ModuleDiff:
    #: The functions whose body differs, by their qualified names.
    functions: frozenset[str] = frozenset()
    #: Something else differs too: a constant, an import, a signature, a decorator.
    outside: bool = True


def compare(old: str, new: str) -> ModuleDiff:
    """Return what differs. If either version can't be parsed, anything may."""
    before, after = _split_module(old), _split_module(new)
    if before is None or after is None:
        return ModuleDiff()
    differing = frozenset(name for name, body in after[1].items() if before[1].get(name) != body)
    return ModuleDiff(differing, outside=before[0] != after[0])


def caching_functions(source: str) -> set[str] | None:
    """Return the functions that may keep a value for later callers, or None on a syntax error."""
    module = _parse(source)
    if module is None:
        return None
    wrapped = {
        argument.id
        for call in ast.walk(module)
        if isinstance(call, ast.Call) and call.args and _CACHING.search(ast.unparse(call.func))
        for argument in call.args
        if isinstance(argument, ast.Name)
    }
    return {name for name, node in _functions(module) if node.name in wrapped or _keeps_state(node)}


def _split_module(source: str) -> tuple[str, dict[str, str]] | None:
    """Return a dump of all that runs on import, and one of each function's body."""
    module = _parse(source)
    if module is None:
        return None
    bodies: dict[str, str] = defaultdict(str)
    for name, node in list(_functions(module)):
        # A docstring is read without entering the function.
        kept = 1 if ast.get_docstring(node) is not None else 0
        bodies[name] += "".join(map(ast.dump, node.body[kept:])) + "\n"
        node.body = node.body[:kept]
    return ast.dump(module), bodies


def _functions(parent: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Function):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from _functions(node, prefix)


def _keeps_state(function: Function) -> bool:
    """Return whether the function may store something that outlives its call."""
    nodes = list(ast.walk(function))
    decorators = (each for n in nodes if isinstance(n, Function) for each in n.decorator_list)
    if any(_CACHING.search(ast.unparse(each)) for each in decorators):
        return True
    if any(isinstance(node, ast.Global | ast.Nonlocal) for node in nodes):
        return True
    arguments = function.args
    plain = [*arguments.posonlyargs, *arguments.args]
    # A default value lives as long as its function.
    local = {each.arg for each in plain[: len(plain) - len(arguments.defaults)]} - {"cls"}
    local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    if any(_root(target) not in local for target in _written(function)):
        return True
    return function.name != "__init__" and any(map(_fills_in_lazily, nodes))


def _fills_in_lazily(node: ast.AST) -> bool:
    """Return whether `node` is like `if self._rates is None: self._rates = load()`."""
    if not isinstance(node, ast.If | ast.Try):
        return False
    checking: list[ast.AST] = [node.test] if isinstance(node, ast.If) else [*node.body]
    filling: list[ast.AST] = [node] if isinstance(node, ast.If) else [*node.handlers]
    checked = set()
    for inner in _walk_all(checking):
        if isinstance(inner, ast.Attribute):
            checked.add(inner.attr)
        elif isinstance(inner, ast.Constant):
            checked.add(str(inner.value))
    filled = _walk_all(target for part in filling for target in _written(part))
    return any(isinstance(inner, ast.Attribute) and inner.attr in checked for inner in filled)


def _walk_all(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        yield from ast.walk(node)


def _written(parent: ast.AST) -> Iterator[ast.expr]:
    """Yield the attributes, items and collections that are changed under `parent`."""
    for node in ast.walk(parent):
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            yield node
        elif isinstance(node, ast.Attribute) and node.attr in _MUTATORS:
            yield node.value


def _root(node: ast.expr) -> str | None:
    """Return the variable that a chain of attributes and items starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _parse(source: str) -> ast.Module | None:
    """Return the module, or None if this Python can't parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Safe: the callers then take all of the module to have changed.
        return None
