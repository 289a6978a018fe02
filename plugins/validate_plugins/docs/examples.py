"""Finds code examples that don't parse. Excerpts and examples with gaps are left alone."""

from __future__ import annotations

import ast
import json
import re
import textwrap
import tomllib
import warnings
from collections.abc import Callable, Iterator, Sequence

from validate_core.api import Diagnostic, lazy_imports
from validate_plugins.docs.pages import Page

with lazy_imports():
    import yaml

    from validate_core.api import syntax

#: The line within the example, and the cause.
_ParseError = tuple[int, str]

_ON_PURPOSE = re.compile(
    r"\b(invalid|wrong|incorrect|bad|broken|malformed|syntax ?error|pseudo\w*|python 2)\b|❌",
    re.IGNORECASE,
)
_GAP = re.compile(
    r"\.\.\.(?![\w\[({])|…|(?<![\w>])<[A-Za-z][\w /-]*>|\{[{%]|--8<--|^[+$] "
    r"|[=:(,] */\*.*?\*/ *([,;)]|$)|= *(#|//)",
    re.MULTILINE,
)
_NOT_PYTHON = re.compile(r"^\s*[%!]\w|^(In \[|Traceback|pip |python3? )", re.MULTILINE)
# Newer than the oldest interpreter that we run on.
_NEW_PYTHON = re.compile(r"\btype \w+.*=|\b(def|class) \w+\[|\b[ft][\"']|except \w+,")
_JSON_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|(?://|#)[^\n]*|/\*.*?\*/', re.DOTALL)
_SCRIPT_TEMPLATES = ("%s", "({%s\n})", "class A {%s\n}", "(%s\n)", "[%s\n]", "a%s", "%s\n{}")
_TYPE_TEMPLATES = ("interface A {%s\n}", "type A = %s", "declare function %s")


def unparsable(pages: Sequence[Page]) -> Iterator[Diagnostic]:
    for page in pages:
        for fence, lead_in in page.examples:
            language = fence.language.lower()
            check = _CHECKERS.get(language)
            code = textwrap.dedent(fence.content)
            comments = " ".join(re.findall(r"(?:#|//).*", code))
            if not check or _GAP.search(code) or _ON_PURPOSE.search(f"{lead_in} {comments}"):
                continue
            try:
                error = check(code)
            except (RecursionError, MemoryError):
                # Safe: an example nested this deeply is not known to be wrong.
                continue
            if error:
                lines = code.rstrip("\n").split("\n")
                number = min(max(error[0], 1), len(lines))
                quoted = lines[number - 1].strip()[:120]
                message = f"this {language} example doesn't parse: {error[1]}: `{quoted}`"
                yield page.diagnostic("broken-example", fence.line + number, quoted, message)


def _check_python(code: str) -> _ParseError | None:
    if re.search(r"^>>>", code, re.MULTILINE):
        typed = (line[4:] if line.startswith(">>> ") else "" for line in code.split("\n"))
        code = "\n".join(typed)
    error = _python_error(code)
    if error is None or _NOT_PYTHON.search(code):
        return None
    # A signature, a decorator, or an excerpt of a call or a dict; a body may be only a comment.
    bodied = re.sub(r"(:\n\s+)#.*", r"\1pass", code).rstrip()
    templates = ["%s", "%s pass", "%s\ndef f(): pass", "f(%s\n)", "{%s\n}", "def %s: pass"]
    if "\n " not in bodied or bodied.endswith(")") or "->" in bodied:
        templates.append("%s: pass")
    templates += ["if a: pass\n%s", "try: pass\n%s"]
    if any(_python_error(template % bodied) is None for template in templates):
        return None
    is_new = _NEW_PYTHON.search("".join(code.split("\n")[error[0] - 1 : error[0]]))
    return None if is_new and _grammar_error(".py", code) is None else error


def _python_error(code: str) -> _ParseError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError as error:
        return error.lineno or 1, re.sub(r" \(detected at.*| on line \d+", "", error.msg)
    return None


def _check_json(code: str) -> _ParseError | None:
    code = _JSON_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), code)
    if re.match(r'\s*"[^"\n]*"\s*:', code):
        code = "{" + code.rstrip().removesuffix(",") + "}"
    elif not code.lstrip().startswith(("{", "[")):
        return None
    decoder, position = json.JSONDecoder(parse_int=str), 0
    # Several values may follow one another, as in a log.
    while value := re.compile(r"[^\s,]").search(code, position):
        try:
            position = decoder.raw_decode(code, value.start())[1]
        except json.JSONDecodeError as error:
            # Safe: the start of a long output breaks off after a comma, or while still indented.
            is_cut = not code[error.pos :].strip() and re.search(r"(,|\n +[]}])\s*\Z", code)
            return None if is_cut else (error.lineno, error.msg)
    return None


def _check_yaml(code: str) -> _ParseError | None:
    try:
        for _ in yaml.parse(code, yaml.SafeLoader):
            pass
    except yaml.MarkedYAMLError as error:
        # Safe: what follows front matter is no YAML.
        if not code.startswith("---") or "\n---" not in code:
            return error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem)
    except yaml.YAMLError:
        return 1, "it holds a character that YAML forbids"
    return None


def _check_toml(code: str) -> _ParseError | None:
    try:
        tomllib.loads(code)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.search(r"\d+", place)
        # Safe: an example may show one key several ways.
        if not cause.startswith("Cannot "):
            return int(line[0]) if line else code.count("\n"), cause
    return None


def _check_script(code: str) -> _ParseError | None:
    """Check JavaScript or TypeScript, which are too often labelled as each other to tell apart."""
    error = _grammar_error(".ts", code)
    if error is None:
        return None
    for suffix in (".ts", ".tsx", ".js"):
        for template in (*_SCRIPT_TEMPLATES, *_TYPE_TEMPLATES):
            if _grammar_error(suffix, template % code.rstrip()) is None:
                return None
    # The rest may be a notation for signatures, unless brackets don't pair or it has statements.
    bare = re.sub(r"""//.*|/\*[\s\S]*?\*/|'.*?'|".*?"|`[^`]*`""", "", code)
    is_unpaired = any(bare.count(left) != bare.count(right) for left, right in ("()", "[]", "{}"))
    has_statement = re.search(r"^(const|let|function|import) ", code, re.MULTILINE)
    return error if is_unpaired or has_statement else None


def _grammar_error(suffix: str, code: str) -> _ParseError | None:
    root = syntax.parse_raw(code.encode(), suffix)
    node = syntax.first_error(root) if root else None
    if node is None:
        return None
    cause = f"`{node.type}` is missing" if node.is_missing else "invalid syntax"
    return syntax.line_of(node), cause


_CHECKERS: dict[str, Callable[[str], _ParseError | None]] = {
    **dict.fromkeys(("python", "py", "python3", "pycon"), _check_python),
    **dict.fromkeys(("yaml", "yml"), _check_yaml),
    **dict.fromkeys(
        ("js", "javascript", "mjs", "cjs", "jsx", "ts", "typescript", "tsx"), _check_script
    ),
    "json": _check_json,
    "toml": _check_toml,
}
