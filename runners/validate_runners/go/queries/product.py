"""How Go product code can be written for the tests. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ProductQueries


class GoProductQueries(ProductQueries):
    non_product_files = r"(\.pb(\.gw)?|_gen|_generated|_mock|_stub)\.go$|(^|/)\w+test/[^/]*\.go$"

    process_inspection = r"os\.Args"
    stack_inspection = r"runtime\.(Callers?|Stack)|debug\.Stack"
    framework_probe = (
        r'testing\.Testing\(\)|flag\.Lookup\("test\.\w+"\)'
        r'|strings\.(HasSuffix|Contains)\(os\.Args\[0\], "[._]test"\)'
    )

    equality_methods = ("Equal", "Equals")
    equality_calls = ("Equal", "EqualFold", "DeepEqual")
    expects_true = r"True|if !\w+"
    expects_false = r"False"

    throwing_calls = r"panic"
