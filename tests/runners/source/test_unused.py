"""Every name that starts with `dead` must be reported, and no other."""

import re

from tests.runners.source.bars import with_bars

PYTHON = {
    "web/pyproject.toml": "[project]\nname = 'web'\n",
    "web/server.py": """
        import ast, functools
        from flask import Flask
        from .pricing import dead_imported, price, test_mode
        from .test_cards import cards
        app = Flask("web")

        @app.route("/")
        def index(request):
            dead_shadowed = price(1, 2, 3) + Basket().total + cards()
            return sorted([dead_shadowed], key=by_name)

        def by_name(item):
            return 1

        def dead_handler(request):
            '''dead_handler calls itself.'''
            return dead_handler(request)

        def in_template(): return 1
        def in_string(): return "web.server:in_other_string"
        def in_other_string(): return "in_string"

        class Basket:
            def __init__(self, dead_size=0): self.items = []
            def __len__(self): return getattr(self, f"count_{self.items}")()
            def count_pears(self): return 1
            @property
            def total(self): return 1
            @functools.cache
            def dead_method(self): return 1

        class Walker(ast.NodeVisitor):
            def visit_Name(self, node): return 1
        """,
    "web/pricing.py": """
        def price(amount, dead_rate, _spare, *rest): return f"{amount}"
        def dead_imported(): return 1
        def dead_shadowed(): return 1
        def for_cards(): return 1
        """,
    "web/test_cards.py": "from .pricing import for_cards\ndef cards(): return for_cards()\n",
    "web/page.html": "{{ in_template() }}",
    "web/README.md": "Call `dead_handler()`.",
    "web/tests/test_web.py": "def test_it():\n    assert dead_handler(1)\n",
    "lib/pyproject.toml": "[build-system]\n[project]\nname = 'lib'\n",
    "lib/lib/__init__.py": "from ._core import passed_on\n",
    "lib/lib/_core.py": "def passed_on(): return 1\ndef dead_internal(): return 1\n",
    "lib/lib/text.py": "def offered(): return 1\ndef _dead_private(): return 1\n",
    "calc.py": "def dead_loose(a, b): return a + b\ndef _dead_flat(): return 1\n",
}
JAVASCRIPT = {
    "api/package.json": '{"main": "index.js", "scripts": {"start": "node index.js"}}',
    "api/index.js": """
        const mount = require("./mount");
        function list(req, res) { res.end(); }
        function deadRefund(req, res) { res.end(); }
        const deadArrow = () => 1;
        mount({ get(a) { return list; } }, "/deadRefund");
        module.exports = { list, deadRefund };
        """,
    "api/mount.js": "module.exports = function attach(app, path) { return app; };\n",
    "site/package.json": '{"scripts": {"dev": "next"}, "dependencies": {"next": "1"}}',
    "site/app/page.tsx": """
        export default function Page() { return <Row />; }
        export function generateMetadata() { return {}; }
        function Row(props) { return <p />; }
        export function DeadRow() { return <p />; }
        """,
    "kit/package.json": '{"exports": "./dist/index.js"}',
    "kit/src/index.ts": 'export * from "./all";\nexport { named } from "./some";\n',
    "kit/src/all.ts": """
        export class Kit {
          constructor(private size: number) {}
          open() { return 1; }
          private deadHidden() { return 1; }
        }
        export function starred() { return 1; }
        """,
    "kit/src/some.ts": "export const named = () => 1;\nexport function deadInner() { return 1; }\n",
}
COMPILED = {
    "src/main/java/com/example/App.java": """
        public class App implements Runnable {
          public static void main(String[] args) { new App().go(1, 2); each(App::visit); }
          int go(int a, int deadB) { return a; }
          static void visit(int a) { System.exit(0); }
          public void run() { go(1, 2); }
        }
        class Shop {
          public int deadTotal() { return 1; }
          public int getSize() { return 1; }
          @Scheduled void tick() { go(1, 2); }
        }
        """,
    "App/App.csproj": "<Project><OutputType>Exe</OutputType></Project>",
    "App/Program.cs": """
        public class Program {
          static void Main() { Sum(1, 2); }
          static int Sum(int a, int deadC) => a;
          public int DeadSum() => 1;
          public override string ToString() => "";
        }
        public class Home : Controller { public int Index() => 1; }
        """,
    "tool/go.mod": "module tool\n",
    "tool/main.go": """
        package main
        type T struct{}
        func main() { launch(nil, 1) }
        func launch(ctx context.Context, deadD int) { println() }
        func (t T) String() string { return "" }
        func (t T) DeadServe() int { return 1 }
        """,
    "mod/go.mod": "module mod\n",
    "mod/mod.go": "package mod\nfunc Offered() {}\nfunc deadLower() {}\n",
    "mod/internal/x/x.go": "package x\nfunc DeadInternal() int { return 1 }\n",
    "crate/Cargo.toml": "[package]\nname = 'crate'\n",
    "crate/src/lib.rs": """
        mod inner;
        pub use inner::reached;
        pub fn show(name: &str, dead_e: u8) { println!("{name}"); }
        impl Drop for S { fn drop(&mut self) { show("", 1) } }
        fn dead_tested() -> u8 { 1 }
        #[cfg(test)]
        mod tests { #[test] fn it() { assert_eq!(super::dead_tested(), 1); } }
        """,
    "crate/src/inner.rs": "pub fn reached() -> u8 { 1 }\npub fn dead_unreached() -> u8 { 1 }\n",
}


def test_only_what_nothing_uses_is_reported(make_repo):
    files = PYTHON | JAVASCRIPT | COMPILED
    repo = make_repo(files | with_bars("Dead code | none"))
    assert repo.run().exit == 1
    messages = [each["message"] for each in repo.result("unused-code")["diagnostics"]]
    reported = sorted(re.search(r"(\w+)`", each)[1] for each in messages)
    assert reported == sorted(set(re.findall(r"\b_?[dD]ead\w+", " ".join(files.values()))))
    assert "`dead_handler` is used only by tests" in messages
    assert "`dead_tested` is used only by tests" in messages
    assert "`Basket.dead_method` is never used" in messages
    assert "the parameter `dead_rate` of `price` is never read" in messages


def test_a_bar_on_new_code_blocks_what_the_change_left_unused(make_repo):
    old = "def spare():\n    return 1\ndef used():\n    return 2\n"
    repo = make_repo(
        {"main.py": f"{old}print(used())\n", **with_bars("Dead code | no new unused code")}
    )
    repo.write({"main.py": f"{old}def wired():\n    return used()\nprint(wired())\n"})
    assert repo.run().exit == 0

    repo.write({"main.py": f"{old}def helper():\n    return 3\n"})
    ran = repo.run()
    assert ran.exit == 1
    cited = {each["location"] for each in ran.findings if each["id"] == "unused-code"}
    assert cited == {"main.py:3", "main.py:5"}
    assert repo.result("unused-code")["measures"]["new_unused_code"] == 2
