"""Bars that name Go's own commands, on real Go."""

import pytest

from tests.runners.go.projects import CALC, go_file
from tests.runners.project.rows import lens, statuses

pytestmark = pytest.mark.slow


def test_a_benchmark_answers_for_its_row_and_a_listed_file_is_a_failure(make_repo):
    benchmarks = go_file(
        "calc",
        "testing time",
        "func BenchmarkAdd(b *testing.B) { for i := 0; i < b.N; i++ { Add(i, 1) } }",
        "func BenchmarkWait(b *testing.B) {",
        "\tfor i := 0; i < b.N; i++ { time.Sleep(20 * time.Millisecond) } }",
    )
    command = "`go test -bench=. -benchtime=2x`"
    rows = [
        ("Add", "< 10 s", command),
        ("Wait", "< 10 ms", command),
        ("Divide", "< 10 s", command),
        ("Format", "no file names", "`gofmt -l $(git ls-files '*.go')`"),
    ]
    files = {f"engine/{path}": text for path, text in CALC.items()}
    repo = make_repo(files | {"engine/bench_test.go": benchmarks} | lens(rows))
    repo.write({"README.md": "Sums.\n"})

    ran = repo.run()

    assert statuses(repo) == ["met", "failed", "unmeasured", "failed"], ran
    assert '"BenchmarkWait op"' in ran.finding(id="wait")["citation"]
