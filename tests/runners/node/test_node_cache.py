"""What the observer inside Node tells the cache and `status`."""

import subprocess

import pytest

from tests.core.commands import config
from tests.runners.node.projects import COMMANDS, manifest, name_of, source

IMPORTS = {
    "jest": "const fs = require('fs'), os = require('os'), http = require('http');",
    "vitest": "import fs from 'node:fs'; import os from 'node:os'; import http from 'node:http';",
}
IMPORTS |= {"mocha": IMPORTS["jest"], "node-test": IMPORTS["vitest"]}
CHILDREN = "const children = require('child_process');"

ORDINARY = """
it('reads the rate', () => assert.equal(fs.readFileSync('../rate.txt', 'utf8'), '1'));
it('uses a temporary folder', () => {
  const folder = fs.mkdtempSync(os.tmpdir() + '/shop-');
  fs.writeFileSync(folder + '/a', 'a');
  assert.equal(fs.readFileSync(folder + '/a', 'utf8'), 'a');
  fs.rmSync(folder, { recursive: true });
});
it('asks its own server', async () => {
  const server = http.createServer((_, reply) => reply.end('ok'));
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  const address = `http://127.0.0.1:${server.address().port}`;
  const reply = await new Promise((got) => http.get(address, { agent: false }, got));
  assert.equal(reply.resume().statusCode, 200);
  server.close();
});
"""


def project(node_repo, framework, body, more=None, command=None):
    files = {
        "validate.yaml": config({"check_id": "unit", "runner": "node", "class": "tests"}),
        "package.json": manifest(command or COMMANDS[framework]),
        "src/cart.js": "module.exports = {};\n",
        name_of(framework, "cart"): source(framework, IMPORTS[framework] + body),
    }
    return node_repo(files | (more or {}))


def is_cached(repo):
    ran = repo.run()
    assert ran.exit == 0, ran
    return repo.result("unit")["cached"]


def why(repo):
    return repo.read(".validate/results/unit.log")


@pytest.mark.parametrize("framework", COMMANDS)
def test_ordinary_tests_are_cached_until_a_file_that_they_read_changes(node_repo, framework):
    repo = project(node_repo, framework, ORDINARY, {"../rate.txt": "1"})
    assert not is_cached(repo)
    assert "not cached" not in why(repo)
    assert is_cached(repo)
    repo.write({"../rate.txt": "2"})
    assert "rate.txt has changed" in repo.validate("status").stdout
    assert repo.run().exit == 1


@pytest.mark.parametrize("module", ["../../shared/rate.js", "../dist/rate.js"])
def test_a_module_that_git_does_not_hold_counts_by_its_content(node_repo, module):
    body = f"it('has the rate', () => assert.equal(require('{module}'), 1));"
    path, good = f"test/{module}", "module.exports = 1;\n"
    command = "NODE_OPTIONS=--no-warnings mocha"
    repo = project(node_repo, "mocha", body, {path: good}, command)
    assert not is_cached(repo)
    repo.write({path: good})
    assert is_cached(repo)
    repo.write({path: good.replace("1", "2")})
    assert repo.run().exit == 1


@pytest.mark.parametrize(
    ("call", "cached"),
    [
        ("execFileSync(process.execPath, ['-p', '1'])", True),
        ("execSync('node -p 1')", True),
        ("execSync('cat package.json')", False),
        ("execFileSync(process.execPath, ['-p', '1'], { env: {} })", False),
    ],
)
def test_only_a_process_that_is_observed_too_leaves_a_result_cached(node_repo, call, cached):
    repo = project(node_repo, "mocha", f"{CHILDREN} it('starts it', () => void children.{call});")
    assert not is_cached(repo)
    assert is_cached(repo) == cached


def test_a_test_that_asks_another_service_is_never_cached(node_repo, registry):
    ask = f"new Promise((got) => http.get('{registry.url}', {{ agent: false }}, got))"
    repo = project(node_repo, "mocha", f"it('asks', async () => void (await {ask}).resume());")
    assert [is_cached(repo), is_cached(repo)] == [False, False]
    assert "it connected to 127.0.0.1" in why(repo)


def test_a_sandboxed_child_runs_with_no_observer(node_repo):
    body = """
    const isStable = process.allowedNodeEnvironmentFlags.has('--permission');
    const flag = isStable ? '--permission' : '--experimental-permission';
    const env = { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS} ${flag}` };
    it('waits', () => void children.execFileSync('node', [flag, '-p', '1']));
    it('uses a shell', () => void children.execSync(`node ${flag} -p 1`, { stdio: 'pipe' }));
    it('sets options', () => void children.execFileSync('node', ['-p', '1'], { env }));
    it('goes on', (done) => void children.execFile('node', [flag, '-p', '1'], done));
    """
    repo = project(node_repo, "mocha", CHILDREN + body)
    assert not is_cached(repo)
    assert "it started `node`" in why(repo)


def test_a_sandboxed_test_script_runs_with_no_observer(node_repo):
    options = subprocess.check_output(["node", "--help"], text=True).split()
    flag = "--permission" if "--permission" in options else "--experimental-permission"
    script = f'node {flag} --allow-fs-read="$PWD/*" check.js && mocha'
    files = {"check.js": "require('./src/cart.js');\n"}
    repo = project(node_repo, "mocha", "it('adds', () => assert.equal(1 + 1, 2));", files, script)
    assert repo.run().exit == 0
