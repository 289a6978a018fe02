"""A task's command that proves nothing, or that could harm the project's environment."""

import pytest

from tests.plugins.claims.board.boards import FILE, ask, board, done
from validate_core.testing import require_tools

GO = {
    "go.mod": "module shop\n\ngo 1.20\n",
    "cart/cart_test.go": 'package cart\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {}\n',
    "tax/tax_test.go": 'package tax\n\nimport "testing"\n\nfunc TestRate(t *testing.T) {}\n',
    "main.go": "package main\n\nfunc main() {}\n",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "exit_code"),
    [
        ("go test ./... -run TestSum", 0),
        ("go test ./... -run TestRefund", 1),
        ("go test -v ./cart -run TestRefund", 1),
        ("go test .", 1),
    ],
)
def test_go_must_have_run_a_test(make_repo, command, exit_code):
    require_tools("go")
    repo = make_repo({**GO, FILE: board(done("M1-T01", command))})
    assert ask(repo, "verify").exit == exit_code
