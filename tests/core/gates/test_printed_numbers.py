"""A number that a row's own command prints answers for the row only if its label is the row's."""

import json

from tests.core.gates.test_named_evidence import EDIT, PROJECT, lens, statuses

ESTIMATES = """\
Benchmarking tree/iris: Warming up for 3.0000 s
tree/iris               time:   [398.12 ns 402.33 ns 907.01 ns]
                        change: [-1.2% +0.3% +1.9%] (p = 0.71 > 0.05)
a_name_too_long_for_its_line/batch
                        time:   [330.1 µs 336.2 µs 340.0 µs]
parse/small             time:   [1.0 ms 1.1 ms 1.2 ms]
parse/very_large        time:   [8.0 ms 8.1 ms 8.2 ms]
"""
HERTZ = """\
     name                hz     min     max    mean     p75     p99     rme  samples
   · list_orders  12,345.67  0.0612  9.0000  0.0810  0.0800  0.4600  ±1.20%     6173
"""
COVERAGE = """\
File      | % Stmts | % Branch | % Funcs | % Lines | Uncovered Line #s
All files |    85.7 |       70 |     100 |      86 |
 a.ts     |      50 |       50 |     100 |      50 | 3-4
"""
CHUNKS = "dist/three-B2x9.js  612.20 kB │ gzip: 160.1 kB\ndist/app-c41.js  90 kB │ gzip: 30 kB\n"
LOAD = "  http_req_duration....: avg=12ms min=1ms med=10ms max=900ms p(90)=20ms p(95)=31.5ms\n"
ROWS = [
    ("Single | ≤ 800 ns, tree iris", ESTIMATES, "met"),
    ("Tree iris | ≤ 400 ns", ESTIMATES, "failed"),
    ("Batch | ≤ 500 µs", ESTIMATES, "met"),
    ("Parse | < 5 ms", ESTIMATES, "failed"),
    ("Render | < 5 s", ESTIMATES, "unmeasured"),
    ("Lookup | < 2 µs", "BenchmarkLookup-2 \t 1000000\t 1052 ns/op\t 16 B/op\n", "met"),
    ("List orders | p99 ≤ 1 ms", HERTZ, "met"),
    ("Listing orders | p95 ≤ 1 ms", HERTZ, "met"),
    ("Listed orders | p95 ≤ 0.2 ms", HERTZ, "unmeasured"),
    ("Order lists | p95 ≤ 0.05 ms", HERTZ, "failed"),
    ("Coverage | ≥ 80% lines", COVERAGE, "met"),
    ("Branch coverage | ≥ 75%", COVERAGE, "failed"),
    ("Chunks | three.js ≤ 700 kB, app ≤ 100 kB", CHUNKS, "met"),
    ("Gzipped chunks | three.js ≤ 150 kB", CHUNKS, "failed"),
    ("Latency | p95 < 50 ms", LOAD, "met"),
    ("Load | p95 < 30 ms", LOAD, "failed"),
    ("Model | precision ≥ 0.95, recall ≥ 0.9", "precision: 0.97 recall: 0.93\n", "met"),
    ("Recall | ≥ 0.95", "precision: 0.97 recall: 0.93\n", "failed"),
    ("Classifier recall (receipts) | ≥ 92%", "precision: 80%\nrecall: 93%\n", "met"),
    ("Accuracy | ≥ 90%", "Recall: 95%\n", "unmeasured"),
    ("Precision | ≥ 90%", "TOTAL  120  6  95%\n", "unmeasured"),
    ("Coverage | ≥ 90% of refunds", "Coverage: 95%\n", "unmeasured"),
    ("Glossary | ≥ 90%", "Score: 95% (threshold 80%)\n", "met"),
    ("API latency | < 200 ms", "DB latency: 20 ms\nDone in 0.1s\n", "unmeasured"),
    ("Literals | < 5%", "> scan --max 5\n2.1% of all values are literals\n", "met"),
    ("Naming | 0 violations", "Found 3 violations in 12 files\n", "failed"),
    ("Parsing | 0 errors", "ok: the parser survives 3 errors\n", "met"),
    ("Latency | < 200 ms", "latency (s): 1.5\n", "failed"),
    ("Latency | worst case < 100 ms", "latency: avg=12ms max=900ms\n", "failed"),
    ("Latency | < 200 ms", "Latency SLO 150 ms\n", "unmeasured"),
    ("Latency | < 100 ms", "Latency before: 300 ms\nLatency after: 50 ms\n", "met"),
    (
        "Latency | p95 < 0.2 s for every endpoint",
        "search p95: 1 s\noverall p95: 9 ms\n",
        "unmeasured",
    ),
    ("Sorting | < 5 ms", "BenchmarkSort 9 1 ms/op\nBenchmarkSortLarge 9 50 ms/op\n", "failed"),
    ("Import time | < 90 s", "Import time: 105 s\n", "failed"),
    ("Cache hit rate | ≥ 90%", "Cache: 95% full\n", "unmeasured"),
    ("Names | ≤ 5 violations", "cart: 4 violations\nshop: 4 violations\n", "unmeasured"),
    ("Broken links | 0", "Checked 120 links\n", "met"),
    ("Docs | 0 errors", "errors 0 warnings 3\n", "met"),
    ("Pages | < 100 kB", "page one: 20 kB\npage two: 80 kB\nTotal size: 400 kB\n", "met"),
    ("Site | 0 warnings", "build succeeded, 1 warning.\n", "failed"),
    ("Wheel | 0 warnings", "warning: `VIRTUAL_ENV` does not match\n", "met"),
    ("Tests | at least 100 tests pass", "Test Files  3 passed\nTests  140 passed\n", "met"),
]


def test_each_row_takes_the_number_with_its_label(make_repo):
    files = {f"out/{at}.txt": output for at, (_, output, _) in enumerate(ROWS)}
    rows = [f"{row} | `cat out/{at}.txt`" for at, (row, _, _) in enumerate(ROWS)]
    repo = make_repo(PROJECT | files | {"quality.md": lens(*rows)})
    repo.write(EDIT)
    ran = repo.run()
    found = dict(zip(rows, statuses(repo).values(), strict=True))
    assert found == {row: status for row, (*_, status) in zip(rows, ROWS, strict=True)}
    assert '"parse very large time" is 8.1 ms' in ran.finding(id="parse")["citation"]


def test_each_benchmark_is_held_to_its_own_value_at_the_base(make_repo):
    script = (
        "import calc\n\nprint('BenchmarkShort-2 100', len(calc.add('a', 'b')), 'ms/op')\n"
        "print('BenchmarkLong-2 100', 50 * len(calc.add('a', '')), 'ms/op')\n"
    )
    row = "Benchmarks | no more than 10% slower than main | `python run.py --bench`"
    repo = make_repo(PROJECT | {"run.py": script, "quality.md": lens(row)})
    repo.write(EDIT)
    assert repo.run().exit == 0
    repo.write({"calc.py": "def add(a, b):\n    return a + b * 9 if b == 'b' else a + b\n"})
    assert "BenchmarkShort" in repo.run().finding(id="benchmarks")["citation"]
    (gate,) = json.loads(repo.read(".validate/gates-map.json"))["gates"]
    assert [each["met"] for each in gate["readings"]] == [False, True]


def test_a_suite_that_passes_is_no_answer_for_a_time(make_repo):
    rows = (
        "Lookup | < 5 ms | `pytest -s test_speed.py`",
        "Search | < 5 ms | `pytest -s test_speed.py`",
        "Render | ≤ baseline + 5 ms | `pytest -s -k speed`",
    )
    test = "def test_speed():\n    print('\\nlookup: 2 ms\\nsearch: 9 ms')\n"
    repo = make_repo(PROJECT | {"test_speed.py": test, "quality.md": lens(*rows)})
    repo.write(EDIT)
    ran = repo.run()
    assert list(statuses(repo).values()) == ["met", "failed", "unmeasured"], ran
