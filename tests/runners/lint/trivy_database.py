"""Writes a database for Trivy, which is one bbolt file, so that no test downloads one."""

import json
import struct

PAGE = 4096
_LEAF, _META, _FREE_LIST = 2, 4, 16


def write(folder, advisories):
    """`advisories` has the id and the severity for each npm package, in all versions below 2."""
    packages = {
        name: {rule: json.dumps({"VulnerableVersions": ["<2.0.0"], "PatchedVersions": ["2.0.0"]})}
        for name, (rule, _) in advisories.items()
    }
    details = {r: json.dumps({"Title": "Leaks", "Severity": s}) for r, s in advisories.values()}
    root = _leaf(3, {"npm::Tests": packages, "vulnerability": details})
    pages = (_meta(0), _meta(1), _header(2, _FREE_LIST, 0), root)
    (folder / "db").mkdir(parents=True)
    (folder / "db/trivy.db").write_bytes(b"".join(page.ljust(PAGE, b"\0") for page in pages))
    (folder / "db/metadata.json").write_text(json.dumps({"Version": 2}))


def _header(number, kind, count):
    return struct.pack("<QHHI", number, kind, count, 0)


def _meta(number):
    fields = struct.pack("<IIIIQQQQQ", 0xED0CDAED, 2, PAGE, 0, 3, 0, 2, 4, number)
    checksum = 0xCBF29CE484222325
    for byte in fields:
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    return _header(number, _META, 0) + fields + struct.pack("<Q", checksum)


def _leaf(number, entries):
    """A nested bucket is stored inline, after a header of zeros."""
    index = content = b""
    for at, (key, value) in enumerate(sorted(entries.items())):
        is_bucket = isinstance(value, dict)
        stored = bytes(16) + _leaf(0, value) if is_bucket else value.encode()
        offset = 16 * (len(entries) - at) + len(content)
        index += struct.pack("<IIII", is_bucket, offset, len(key), len(stored))
        content += key.encode() + stored
    return _header(number, _LEAF, len(entries)) + index + content
