import pytest

from tests.runners.frontend.vite_app import findings_of, make_app, manifest


@pytest.mark.slow
def test_a_failed_build_is_not_hidden_by_a_later_step_that_writes_a_script(make_repo):
    script = "vite build; mkdir -p dist; cp worker.js dist/"
    repo = make_app(make_repo, {"web/package.json": manifest(build=script), "web/worker.js": "1;"})
    assert findings_of(repo, "bundle.web") == []

    repo.write({"web/src/orders.js": "export const orders = (;\n"})

    [finding] = findings_of(repo, "bundle.web")
    assert finding["location"] == "web/src/orders.js:1"
