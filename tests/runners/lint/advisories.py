"""Made-up advisories, in the OSV format."""


def advisory(number, ecosystem, name, fixed):
    events = [{"introduced": "0"}, {"fixed": fixed}]
    kind = "SEMVER" if ecosystem in ("Go", "crates.io") else "ECOSYSTEM"
    return {
        "schema_version": "1.6.0",
        "id": f"TEST-{number}",
        "modified": "2024-01-01T00:00:00Z",
        "summary": f"A flaw in {name}",
        "affected": [
            {
                "package": {"ecosystem": ecosystem, "name": name},
                "ranges": [{"type": kind, "events": events}],
            }
        ],
    }
