"""Each line that ends in the names of measures must be counted by those, and by no other."""

import re

from tests.runners.source.bars import with_bars

MEASURES = (
    *("explicit_any", "any_casts", "ts_ignores", "type_ignores", "todo_comments", "fixme_comments"),
    *("print_calls", "console_logs", "console_calls", "debugger_calls", "debug_statements"),
    "unused_imports",
)
FILES = {
    "shop/__init__.py": "from shop.cart import total\n",
    "shop/cart.py": """
        '''A TODO list.'''
        from __future__ import annotations
        import os.path, sys
        import json  # => unused_imports
        import readline  # noqa: F401
        from decimal import Decimal, Context as Context
        from math import (
            pi as tau,  # => unused_imports
            e,
        )
        __all__ = ["e"]

        def total(cart, log) -> "Decimal":
            # TODO: round => todo_comments
            print(f"{os.sep}", file=sys.stderr)  # => print_calls debug_statements
            print("TODO: json", file=log)
            breakpoint()  # => debugger_calls debug_statements
            cart.print()
            return cart.json  # type: ignore[no-any-return] => type_ignores

        if __name__ == "__main__":
            print(total([], None))
        """,
    "web/view.tsx": """
        import React, { useId as id, type FC } from "react";
        import * as lodash from "lodash"; // => unused_imports
        import "./style.css";
        /* Takes any value.
         * FIXME(ann) narrow it => todo_comments fixme_comments
         */
        export const View: FC<any> = (props) => { // => explicit_any
          // @ts-ignore => ts_ignores
          const any = Promise.any(props.lodash as any); // => explicit_any any_casts
          console.log(any, { id }); // => console_logs console_calls debug_statements
          console.error("console.log(1)"); // => console_calls
          debugger; // => debugger_calls debug_statements
          return <p />;
        };
        """,
    "web/Page.vue": """
        <template><side-bar /></template>
        <script setup lang="ts">
        import SideBar from "./SideBar.vue";
        import Footer from "./Footer.vue"; // => unused_imports
        let page: any; // => explicit_any
        </script>
        """,
    "A.java": """
        import java.util.*;
        import java.util.List;
        import java.util.Map; // => unused_imports
        class A {
            void a(List<String> all) { System.out.println(all); } // => print_calls debug_statements
        }
        """,
    "B.cs": "class B { void C() { Console.WriteLine(1); } } // => print_calls debug_statements\n",
    "a.go": "package a\nfunc a() { fmt.Println(1) } // => print_calls debug_statements\n",
    "a.rs": """
        fn a() { dbg!(1); } // => debugger_calls debug_statements
        #[cfg(test)]
        mod tests { #[test] fn b() { println!("b"); } }
        """,
    "scripts/release.py": "print(1)\n",
    "tests/test_cart.py": "import os\nprint(1)  # TODO: more\n",
}


def test_leftovers_are_found_at_their_lines(make_repo):
    repo = make_repo({**FILES, **with_bars(*(f"Left | `{name}` <= 99" for name in MEASURES))})
    repo.validate("run", "--all")
    expected = {
        (name, path, number)
        for path in FILES
        for number, line in enumerate((repo.root / path).read_text().split("\n"), 1)
        for name in "".join(re.findall(r"=> ([a-z_ ]+)$", line)).split()
    }
    found = {
        (name, each["place"]["path"], each["place"]["line"])
        for name in MEASURES
        for each in repo.result(f"find-{name.replace('_', '-')}")["diagnostics"]
    }
    assert found == expected


def test_a_bar_may_keep_to_what_is_new_or_to_a_folder(make_repo):
    bars = with_bars(
        "Reminders | `new_todo_comments` <= 0",
        "Logging | no `print` in `shop/`",
        "Type safety | no new `any` types",
    )
    repo = make_repo({"shop/a.py": "# TODO: old\nA = 1\n", "cli.py": "print(1)\n", **bars})
    repo.write({"shop/a.py": "B = 2\n# TODO: old\nA = 1\n", "cli.py": "print(2)\n", "a.ts": "1;\n"})
    assert repo.run().exit == 0
    repo.write({"shop/b.py": "# TODO: new\nprint(1)\n"})
    missed = {f["id"]: f["citation"] for f in repo.run().findings if f["kind"] == "gate-failed"}
    assert missed.keys() == {"reminders", "logging"}
    assert "shop/b.py:1" in missed["reminders"]
    assert "shop/b.py:2" in missed["logging"]


def test_a_count_for_a_language_that_the_project_lacks_is_unmeasured(make_repo):
    bars = with_bars("Type safety | no `any` types", "Type hints | 100%", "Logging | no `print`")
    repo = make_repo({"a.js": "export const a = 1;\n", **bars})
    repo.write({"a.js": "export const a = 2;\n"})
    unmeasured = {each["id"] for each in repo.run().findings if each["kind"] == "gate-unmeasured"}
    assert unmeasured == {"type-safety", "type-hints", "logging"}
