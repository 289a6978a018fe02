"""The toolkit's reading of shell text, against a table and against bash itself."""

import random
import shlex
import subprocess
import sys

import pytest

from validate_core.api import shell
from validate_core.toolkit import shell_grammar, shell_tokens

AWKWARD = {
    "a 'b && c' \"d; e\" f\\ g": [["a", "b && c", "d; e", "f g"]],
    "A=1 B='x y' a C=2": [["a", "C=2"]],
    "a 2>&1 >out b|c&d": [["a", "b"], ["c"], ["d"]],
    "a#b # c; d\ne": [["a#b"], ["e"]],
    "a\\\nb \\\n c": [["ab", "c"]],
    "{tool} --to={out}/x {out} && (b)": [["{tool}", "--to={out}/x", "{out}"], ["b"]],
    'a "$(b "c d")" \'$(e)\'': [["a", '$(b "c d")', "$(e)"], ["b", "c d"]],
    "a `b` `c`": [["a", "`b`", "`c`"], ["b"], ["c"]],
    "diff <(a) <(b)": [["diff", "<(a)", "<(b)"], ["a"], ["b"]],
    "a $((1 + 2)) ${x:-y z}": [["a", "$((1 + 2))", "${x:-y z}"]],
    "if ! a; then b; elif c; then :; else d; fi": [["a"], ["b"], ["c"], [":"], ["d"]],
    "echo if then done": [["echo", "if", "then", "done"]],
    "case $x in a|b) c;; *) d;; esac": [["c"], ["d"]],
    "f() { a; }; f": [["a"], ["f"]],
    "[[ a && b ]] || c": [["[[", "a", "&&", "b", "]]"], ["c"]],
    "cat <<E && b\nrm x; it's\nE\nc": [["cat"], ["b"], ["c"]],
    "cat <<E\n$(a)\nE\ncat <<'E'\n$(b)\nE": [["cat"], ["a"], ["cat"]],
    "(a) | b | c\nd > e": [["a"], ["b"], ["c"], ["d"]],
    "(a)\n\\rm b": [["a"], ["rm", "b"]],
    "é $'a\\tb' $(ü \udcff)": [["é", "a\tb", "$(ü \udcff)"], ["ü", "\udcff"]],
    "": [],
}


def words_of(text):
    return [list(command.words) for command in shell.parse(text).commands]


@pytest.mark.parametrize("text", AWKWARD, ids=ascii)
def test_awkward_commands(text):
    assert (words_of(text), shell.parse(text).is_valid) == (AWKWARD[text], True)


@pytest.mark.parametrize(
    "text", ["rm 'x", "rm x &&", "&& rm x", "(rm x", "rm x )", "if rm x", "rm x >", "rm x \\"]
)
def test_broken_text_is_invalid_and_still_shows_its_commands(text):
    assert (words_of(text), shell.parse(text).is_valid) == ([["rm", "x"]], False)


def test_a_command_knows_its_operators_redirections_and_source():
    text = "é; ! A=1 a 'b c' 2>>log >&2 <<<in || (d)"
    command = shell.parse(text).commands[1]
    assert (command.before, command.after, command.is_negated) == (";", "||", True)
    assert command.text == text[command.start : command.end] == "A=1 a 'b c' 2>>log >&2 <<<in"
    assert (command.assignments, command.words[1].raw) == (("A=1",), "'b c'")
    assert command.redirects == (
        (">>", "log", "2", None),
        (">&", "2", "", None),
        ("<<<", "in", "", "in"),
    )
    assert [redirect.writes_file for redirect in command.redirects] == [True, False, False]


def test_blocks_tell_scopes_apart():
    first, second, body, redirect = shell.parse("(a); (b); for f in x *.sh; do c; done >o").commands
    assert [block.kind for block in first.inside] == ["subshell"]
    assert first.inside != second.inside
    assert [(block.kind, block.words) for block in body.inside] == [("for", ("x", "*.sh"))]
    assert (redirect.words, redirect.redirects[0].target) == ((), "o")


@pytest.mark.parametrize("text", ["a <<E | b\n  x\nE\n", "a <<E; b\n  x\nE\n"])
def test_a_here_document_is_its_command_s_input(text):
    first, second = shell.parse(text).commands
    assert (first.redirects[0].body, second.words) == ("  x\n", ("b",))


def test_wrappers_and_inline_scripts_are_seen_through():
    text = "env -u X A=1 timeout -s KILL 5m bash -eo pipefail -c 'cd a && eval b c'"
    assert [command.program for command in shell.walk(text)] == ["env", "cd", "eval", "b"]
    assert shell.unwrap(["bundle", "exec", "-q", "a", "-b"], ["bundle exec"]) == ("a", "-b")
    assert shell.unwrap(shell.parse("time { a b; }").commands[0].words) == ("a", "b")
    assert shell.inline_script(["sh", "script.sh", "-c", "x"]) is None


def test_deep_and_long_text_is_handled():
    assert not shell.parse("a $(" * 150 + ")" * 150).is_valid
    assert len(shell.parse("(a)" + " && b" * 3000).commands) == 3001


def test_flat_text_loads_no_grammar():
    code = (
        "import sys; from validate_core.api import shell;"
        "shell.parse('cd a && B=1 c \"d e\" > {out}/f'); sys.exit('tree_sitter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def random_word(chance):
    """One word in a mix of the shell's ways to quote, with nothing that would be expanded."""
    parts = []
    for _ in range(chance.randint(1, 3)):
        text = "".join(chance.choices("ab1 é;&|()<>#$`'\"\\{}*=-\n", k=chance.randint(1, 4)))
        escaped = "".join("\\" + letter for letter in text.replace("\n", "n"))
        doubled = "".join("\\" + letter if letter in '$`"\\' else letter for letter in text)
        bare = chance.choice(["x", "--k=v", "{out}/r", "a.b", "12", "if", "a#b"])
        parts.append(chance.choice([shlex.quote(text), f'"{doubled}"', escaped, bare]))
    return "".join(parts)


def random_script(chance):
    forms = ["%s", "%s", "( %s )", "{ %s; }", "if %s; then :; fi", "for i in 1; do %s; done"]
    script = ""
    for _ in range(chance.randint(1, 4)):
        words = [random_word(chance) for _ in range(chance.randint(1, 3))]
        command = " ".join([chance.choice(["show", "A=1 show", "show 2>&1"]), *words])
        script += chance.choice(forms) % command + chance.choice(["; ", " && ", "\n", " # c\n"])
    return script + ":"


def test_words_are_those_that_bash_passes():
    chance = random.Random(13)
    scripts = [random_script(chance) for _ in range(400)]
    program = "show() { printf '%s\\0' \"$@\"; printf '\\1'; }\n" + "\nprintf '\\2'\n".join(scripts)
    printed = subprocess.run(["bash"], input=program.encode(), capture_output=True, check=True)
    for script, output in zip(scripts, printed.stdout.decode().split("\2"), strict=True):
        passed = [call.split("\0")[:-1] for call in output.split("\1")[:-1]]
        assert [words[1:] for words in words_of(script) if words[0] == "show"] == passed, script
        assert shell.parse(script).is_valid, script


def test_no_text_makes_it_raise():
    chance = random.Random(13)
    pieces = [*"a \n;&|()<>{}'\"`\\$#!", "$(", "<<E", "\nE\n", "if ", "fi", "case ", " in ", "for "]
    pieces += ["do ", "done", "esac", ";;", "[[ ", " ]]", "((", "))", "f()", "function ", "A="]
    for _ in range(4000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        for command in shell.walk(text):
            assert all(text[word.start : word.end] == word.raw for word in command.words), text


def random_flat_script(chance):
    """Commands with no nesting, joined by each operator, with redirections anywhere."""
    redirects = [">o", ">> o", "2>&1", "2> 'o p'", "&>o", "< i", ">&2", ">| o", "2>&-"]
    script = ""
    for _ in range(chance.randint(1, 4)):
        words = [random_word(chance) for _ in range(chance.randint(0, 3))]
        words += chance.sample(redirects, chance.randint(0, 2))
        chance.shuffle(words)
        first = chance.choice(["a", "./a", "{tool}", "A=1 a", "A=${B} a", "export", "A='x y' B= a"])
        script += chance.choice([" ", "\t", " \\\n  "]).join([first, *words])
        script += chance.choice([";", " && ", "||", " | ", " |& ", " & ", "\n", " &&\n", " # c\n"])
    return script + "z"


def test_the_quick_path_agrees_with_the_grammar():
    chance = random.Random(13)
    compared = 0
    for script in (random_flat_script(chance) for _ in range(1500)):
        by_grammar = shell_grammar.tokens(script, 0, len(script))
        if by_grammar is not None:
            by_patterns = shell_tokens.tokens(script, 0, len(script))
            assert outline(script, by_patterns) == outline(script, by_grammar), script
            compared += 1
    assert compared > 1400


def outline(script, tokens):
    """Each token's kind and source. The two paths place a newline differently."""
    return [
        (token.kind, "" if token.kind == "newline" else script[token.start : token.end])
        for token in tokens
    ]
