"""Small crates for the tests."""

from tests.runners.python.shop import NO_SCANNERS

LIB = """\
pub fn add(a: i32, b: i32) -> i32 {
    a + b
}

pub fn half(n: i32) -> i32 {
    n / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(20, 35), 55);
    }

    #[test]
    fn halves() {
        assert_eq!(half(8), 4);
    }
}
"""
NO_DOC_TESTS = "[lib]\ndoctest = false\n"


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'


def package(name, more=""):
    return {"Cargo.toml": manifest(name, more), "validate.yaml": NO_SCANNERS}


def edited(source, *replacements):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in source
        source = source.replace(old, new, 1)
    return source


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1
