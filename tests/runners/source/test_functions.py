from tests.runners.source.bars import samples, values, with_bars

BARS = with_bars(
    "Complexity | cyclomatic ≤ 20, cognitive ≤ 20",
    "Nesting | ≤ 5",
    "Function length | ≤ 50 lines",
    "Parameters | ≤ 5",
    "File size | ≤ 100 lines",
    "Docstrings | coverage at least 10%",
)
FILES = {
    "a.py": '''
        class Cart:
            def py(self, items, *, limit=1):
                """Not counted."""
                # Nor this.
                for item in items:
                    if item and limit or not items:
                        continue
                    elif item:
                        try:
                            self.py([each for each in item if each])
                        except ValueError:
                            pass

                    else:
                        match item:
                            case 1: pass
                            case _: pass

        def _decorator(function):
            def inner():
                return 1 if function else 2
            return inner
        ''',
    "a.tsx": """
        /** Shown. */
        export const Tsx = ({ a }: Props, b?: number) => {
          outer: for (const x of a) {
            if (x ?? b) { continue outer; } else if (x && b && a) { return; } else { while (b) {} }
          }
          const pick = (n: number) => (n ? 1 : 2);
          return <p>Tea & cake {pick(1)}</p>;
        };
        """,
    "a.vue": """
        <template><p>{{ vue(1) }}</p></template>
        <script setup lang="ts">
        function vue(n: number) { return n > 1 || n < 0; }
        </script>
        """,
    "A.java": """
        /** An A. */
        public class A {
          @Deprecated
          public int java(int a, String... rest) {
            switch (a) { case 1: case 2: return 1; default: break; }
            Runnable r = () -> { if (a > 1) { a(); } };
            if (a > 0) { return 1; } else if (a < 0) { return 2; }
            try { return a > 0 ? 1 : 2; } catch (Exception e) { return 0; }
          }
          /** Inherited. */
          @Override public String toString() { return ""; }
        }
        """,
    "B.cs": """
        public class B {
          /// <summary></summary>
          public int Cs(int a, params int[] rest) {
            foreach (var x in rest) { if (x > 0 && (a > 0 || a < -1)) return x; }
            return a switch { 1 => 2, 2 => 3, _ => 0 };
          }
          int Sign => Cs(1) > 0 ? 1 : 0;
        }
        """,
    "a.go": """
        package a

        // T is documented.
        type T struct{}

        // Not about it.

        func (t *T) Go(a, b int) {
            for range a {
                switch b {
                case 1:
                    t.Go(a, b)
                default:
                }
            }
            defer func() { if a > b { return } }()
        }
        """,
    "a.rs": """
        /// Documented.
        #[inline]
        pub fn rust(a: Option<i32>) -> i32 {
            let Some(n) = a else { return 0 };
            if n > 0 { 1 } else if n < -9 { 2 } else { match n { 0 => 0, -1 => 1, _ => 2 } }
        }
        #[cfg(test)]
        mod tests {
            #[test]
            fn left_out() { if true {} }
        }
        """,
    "a.rb": "puts 1\nputs 2\n",
    "tests/test_a.py": "def test_left_out():\n    assert 1\n",
    "vendor/b.py": "def left_out(): pass\n",
    "b_pb2.py": "def left_out(): pass\n",
}
GRADE = "def grade(n):\n" + "".join(f"    if n == {n}:\n        return {n}\n" for n in range(12))
ADD = "def add(a, b):\n    return a + b\n"


def test_every_language_is_measured(make_repo):
    repo = make_repo(FILES | BARS)
    ran = repo.run()
    assert ran.exit == 0, ran
    columns = [
        values(repo, "complexity", "cyclomatic_complexity"),
        values(repo, "complexity", "cognitive_complexity"),
        values(repo, "complexity", "nesting_depth"),
        values(repo, "code-size", "function_lines"),
        values(repo, "code-size", "function_parameters"),
    ]
    assert {name: [each[name] for each in columns] for name in columns[0]} == {
        "Cart.py": [10, 14, 3, 13, 2],
        "_decorator": [1, 0, 0, 4, 1],
        "inner": [2, 1, 0, 2, 0],
        "Tsx": [8, 12, 3, 7, 2],
        "pick": [2, 1, 0, 1, 1],
        "vue": [2, 1, 0, 1, 1],
        "A.java": [8, 7, 1, 6, 2],
        "A.toString": [1, 0, 0, 1, 0],
        "B.Cs": [7, 6, 2, 4, 2],
        "B.Sign": [2, 1, 0, 1, 0],
        "T.Go": [4, 6, 2, 10, 2],
        "rust": [6, 5, 2, 4, 1],
    }
    places = {s["name"]: s["place"] for s in samples(repo, "code-size", "function_lines")}
    assert (places["A.java"]["line"], places["vue"]["line"]) == (4, 3)
    lengths = values(repo, "code-size", "file_lines")
    assert (lengths["a.py"], lengths["a.rs"], lengths["a.rb"]) == (22, 6, 2)
    assert values(repo, "doc-comments", "docstring_coverage_pct") == {
        **dict.fromkeys(("Cart.py", "Tsx", "A", "T", "rust"), 1),
        **dict.fromkeys(("Cart", "A.java", "B", "B.Cs", "T.Go"), 0),
    }
    assert [note["message"] for note in repo.result("complexity")["notes"]] == [
        "not measured in full, for their language or their syntax: a.rb"
    ]


def test_only_what_the_change_wrote_is_new(make_repo):
    bars = with_bars("Complexity | ≤ 10 on new code", "Docstrings | ≥ 50% on new code")
    repo = make_repo({"calc.py": f"{GRADE}\n{ADD}", "old.py": "class Old:\n    x = 1\n", **bars})
    edited = 'def add(a, b):\n    """Add."""\n    return a + b if a else b\n'
    repo.write(
        {
            "calc.py": edited,
            "grades.py": GRADE.replace("n == ", "n=="),
            "old.py": "class Old:\n    x = 2\nclass New:\n    pass\n",
        }
    )
    assert repo.run().exit == 0
    assert values(repo, "complexity", "new_cyclomatic_complexity") == {"add": 2}
    assert repo.result("complexity")["measures"]["cyclomatic_complexity"] == 13
    assert values(repo, "doc-comments", "new_docstring_coverage_pct") == {"add": 1, "New": 0}
    assert repo.run().exit == 0
    assert repo.result("complexity")["cached"]


def test_a_function_that_misses_the_bar_is_cited(make_repo):
    bars = with_bars("Cyclomatic complexity | at most 10 per function")
    repo = make_repo({"calc.py": ADD, **bars})
    repo.write({"calc.py": f"{ADD}\n# Do not edit.\n{GRADE}"})
    ran = repo.run()
    assert ran.exit == 1
    assert repo.result("complexity")["measures"]["cyclomatic_complexity"] == 13
    assert "calc.py:5" in str(ran.finding(kind="gate-failed"))
    assert "grade" in ran.finding(kind="gate-failed")["citation"]


def test_what_the_change_wrote_and_cant_be_read_blocks(make_repo):
    flawed = "const a = 1;\nconst = = 2;\n"
    repo = make_repo({"calc.py": ADD, "old.js": flawed, **with_bars("Complexity | ≤ 10")})
    repo.write(
        {
            "calc.py": f"{ADD}def broken(:\n    pass\n",
            "old.js": flawed.replace("1", "3"),
            "App.kt": "fun main() {}\n",
            "deploy.sh": "echo 1\n",
        }
    )
    ran = repo.run()
    unchecked = {each["location"] for each in ran.findings if each["kind"] == "unchecked"}
    assert (ran.exit, unchecked) == (1, {"calc.py:3", "App.kt"})
    assert repo.result("complexity")["notes"][0]["message"].endswith(": old.js")


def test_a_project_in_no_known_language_is_unmeasured(make_repo):
    repo = make_repo({"a.rb": "puts 1\n", **with_bars("Complexity | ≤ 10")})
    assert repo.run().exit == 1
    assert repo.result("complexity")["summary"].startswith("no product code to measure")
