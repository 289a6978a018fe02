"""Cargo's crates and workspaces: `cargo test`, its coverage, and Clippy."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl, lazy_imports
from validate_runners.rust.language import Rust

with lazy_imports():
    from validate_runners.rust import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.RustRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [Rust()]
