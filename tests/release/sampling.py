"""`python -m tests.release.sampling` keeps what real runs store, once for each format version."""

import signal
import tempfile
from pathlib import Path

from tests.faults.signalling import signalled
from tests.plugins.garura.product import BRANCH, ISSUE, Product, quick
from tests.schemas import FORMATS
from validate_core.records.codec import SCHEMA_VERSION
from validate_core.testing import Repo

SAMPLES = Path(__file__).with_name("samples")
ROUND_FILES = {
    "round-record": "validate/status/verdict-round-1.json",
    "round-progress": "validate/status/round-1-progress.json",
    "stop-condition": "status/stop-condition-validate.yaml",
    "round-evidence": "evidence/validate/*.md",
}


def project(samples, root):
    """The repository that the samples of a branch were made in, with its change."""
    paths = (path for path in (samples / "project").rglob("*") if path.is_file())
    repo = Repo(root, {str(p.relative_to(samples / "project")): p.read_bytes() for p in paths})
    repo.write({"notes": "a change\n"})
    return repo


def rejected_product(root):
    product = Product(Repo(root, quick(), BRANCH))
    product.write({"state.txt": "broken"})
    return product


def _of_a_branch(samples, work):
    repo = project(samples, work / "shop")
    for finding in repo.run().findings:
        repo.validate("accept", finding["fingerprint"], "--reason", "Known and agreed")
    repo.run("--shard", "1/1", "--out", str(work / "shard"))
    repo.run()
    repo.validate("hook", "context", send='{"hook_event_name": "UserPromptSubmit"}')
    for name, (path, _) in FORMATS.items():
        folder = repo.root if path.startswith(".git") else repo.root / ".validate"
        pattern = path.replace("<check_id>", "unit").replace("<session>", "*")
        yield name, next((work / "shard" if name == "shard" else folder).glob(pattern))


def _of_an_epic(work):
    killed = rejected_product(work / "killed").repo
    signalled(killed, signal.SIGKILL, "verdict-round-1.json")
    yield "round-run", next((killed.root / ".git/validate/rounds").iterdir())
    product = rejected_product(work / "product")
    product.run("--no-post")
    for name, pattern in ROUND_FILES.items():
        yield name, next((product.repo.root / ISSUE).glob(pattern))


if __name__ == "__main__":
    samples = SAMPLES / str(SCHEMA_VERSION)
    with tempfile.TemporaryDirectory() as work:
        for name, path in (*_of_a_branch(samples, Path(work)), *_of_an_epic(Path(work))):
            if not (kept := samples / f"{name}{path.suffix}").exists():
                kept.write_bytes(path.read_bytes())
