"""Retries, subtests and stated places in JUnit reports, and the lines that they lead to."""

import json

import pytest

from tests.plugins.readers.reading import evidence_of
from validate_core.api import InputError, Location
from validate_core.testing import require_tools

GOTESTSUM = "go run gotest.tools/gotestsum@v1.12.3 --junitfile {out}/r.xml --packages ./..."
FAILS_ONCE = """
    if os.Remove("../warm.tmp") != nil {
        os.WriteFile("../warm.tmp", nil, 0o600)
        t.Error("cold")
    }
"""
FAILED, PASSED = '<testcase {}><failure message="no"/></testcase>', "<testcase {}/>"


def go_test(name, body, package="cart"):
    imports = 'import ("os"; "testing")\nvar _ = os.Args'
    return f"package {package}\n{imports}\nfunc {name}(t *testing.T) {{\n{body}\n}}\n"


def changed(make_repo, command, files):
    check = {"check_id": "own", "class": "tests", "command": command, "reports": ["{out}/r.xml"]}
    config = json.dumps({"detect": False, "checks": [check]})
    repo = make_repo({"validate.yaml": config, ".gitignore": "*.tmp", **files})
    repo.write({"notes.txt": "changed"})
    return repo


def in_go(make_repo, command, files):
    require_tools("go")
    return changed(make_repo, command, {"go.mod": "module shop\n\ngo 1.21\n", **files})


def writing(make_repo, cases, files=None):
    command = f"echo '<testsuite name=\"shop.Cart\">{cases}</testsuite>' > {{out}}/r.xml"
    return changed(make_repo, command, files or {})


@pytest.mark.slow
def test_a_subtest_that_passes_on_gotestsums_retry_is_flaky(make_repo):
    body = f't.Run("warm", func(t *testing.T) {{{FAILS_ONCE}}})'
    files = {"cart/cart_test.go": go_test("TestCache", body)}
    repo = in_go(make_repo, f"{GOTESTSUM} --rerun-fails -- -count=1", files)

    ran = repo.run()

    assert ran.exit == 0, ran
    assert [test["flaky"] for test in repo.result("own")["tests"]] == [True, True]


@pytest.mark.slow
def test_two_go_tests_of_one_name_are_not_a_retry_even_if_the_exit_code_is_lost(make_repo):
    files = {
        "cart/a_test.go": go_test("TestTotal", 't.Error("wrong")'),
        "cart/b_test.go": go_test("TestTotal", "", package="cart_test"),
    }

    ran = in_go(make_repo, f"{GOTESTSUM} || true", files).run()

    assert [found["location"] for found in ran.findings] == ["cart/a_test.go:5"]


@pytest.mark.slow
def test_a_new_subtest_that_fails_its_old_parent_is_one_finding(make_repo):
    repo = in_go(make_repo, GOTESTSUM, {"cart/cart_test.go": go_test("TestTotal", "")})
    body = 't.Run("a", func(t *testing.T) { t.Run("b", func(t *testing.T) { t.Error("no") }) })'
    repo.write({"cart/cart_test.go": go_test("TestTotal", body)})

    (found,) = repo.run().findings

    assert (found["location"], found["rule"]) == ("cart/cart_test.go:5", "shop/cart.TestTotal/a/b")
    assert "same way" not in found["citation"]


@pytest.mark.parametrize(
    ("named", "exit_code"),
    [
        ('classname="shop.Cart" name="totals()"', 0),
        ('classname="shop.Cart" name="totals"', 1),
        ('classname="shop.Cart$Empty" name="totals()"', 1),
        ('classname="cart" name="adds up"', 1),
    ],
)
def test_a_later_pass_is_a_retry_only_under_a_name_that_one_test_can_have(
    make_repo, named, exit_code
):
    assert writing(make_repo, FAILED.format(named) + PASSED.format(named)).run().exit == exit_code


def test_a_later_pass_is_no_retry_if_the_tool_failed(make_repo):
    named = 'classname="shop.Cart" name="totals()"'
    report = f'<testsuite name="shop.Cart">{FAILED.format(named)}{PASSED.format(named)}</testsuite>'

    ran = changed(make_repo, f"echo '{report}' > {{out}}/r.xml; exit 1", {}).run()

    assert ran.finding(id="own")["rule"] == "shop.Cart.totals()"


@pytest.mark.parametrize(
    ("case", "location"),
    [
        ('><failure file="cart.c" line="2"/>', "cart.c:2"),
        ('file="cart.c"><error line="3"/>', "cart.c:3"),
        ("><failure>at f (cart.c:90:1)\nat g (cart.c:1:1)</failure>", "cart.c:1"),
        ('file="cart.c" line="90"><failure/>', "cart.c"),
        ('><failure file="cart.c" line="4"/>', "cart.c:3"),
    ],
)
def test_a_failure_is_cited_at_a_line_that_exists(make_repo, case, location):
    repo = writing(make_repo, f'<testcase name="t" {case}</testcase>', {"cart.c": "a\nb\nc\n"})

    assert repo.run().finding(id="own")["location"] == location


def test_a_file_with_no_line_does_not_hide_the_trace(tmp_path):
    failure = '<failure file="a.js">at f (a.js:7:1)</failure>'
    report = f'<testsuite><testcase name="t">{failure}</testcase></testsuite>'

    assert evidence_of(tmp_path, report).tests[0].frames == (Location("a.js", 7),)


def test_text_after_the_last_lcov_record_is_no_cut(tmp_path):
    record = "SF:a.c\nDA:1,1\nend_of_record\n"

    assert evidence_of(tmp_path, record + "EOF\n").coverage[0].covered == {1}
    with pytest.raises(InputError, match="cut short"):
        evidence_of(tmp_path, record + "SF:b.c\nDA:1,1\nEOF\n")
