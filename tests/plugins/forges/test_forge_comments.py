import os
import time

import pytest

from tests.plugins.forges.forge_server import PROJECT, TOKEN, Trouble, serving
from validate_core.api import Repository
from validate_plugins.forges.comments import GitHub, GitLab, Thread
from validate_plugins.forges.locate import find_forge, parse_remote
from validate_plugins.forges.rest import ForgeError

ISSUE = Thread(7)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def waits():
    return []


@pytest.fixture(params=[(GitHub, ""), (GitLab, "/api/v4")], ids=["github", "gitlab"])
def forge(request, server, waits):
    kind, path = request.param
    return kind(server.url + path, PROJECT, TOKEN, waits.append)


def test_a_comment_is_found_among_many_pages_and_updated(forge, server):
    for number in range(150):
        server.add("issues/7", f"before {number}")
    first = forge.publish(ISSUE, "report", "one")
    for _ in range(150):
        server.add("issues/7", f"> {first.body}")

    second = forge.publish(ISSUE, "report", "twö")

    assert second.id == first.id
    assert server.bodies("issues/7")[150] == "<!-- validate:report -->\ntwö"
    assert len(server.comments) == 301


def test_a_marked_comment_of_someone_else_is_left_alone(forge, server):
    server.add("issues/7", "<!-- validate:report -->\ntheirs")
    forge.publish(ISSUE, "report", "one")
    forge.publish(ISSUE, "report", "two")
    assert [body.split("\n")[1] for body in server.bodies("issues/7")] == ["theirs", "two"]


def test_gitlab_keeps_merge_requests_apart_from_issues(server):
    GitLab(f"{server.url}/api/v4", PROJECT, TOKEN).publish(Thread(7, is_request=True), "k", "text")
    assert [comment["thread"] for comment in server.comments] == ["merge_requests/7"]


@pytest.mark.parametrize("status", [502, None])
@pytest.mark.parametrize("carried_out", [True, False])
def test_a_post_with_no_answer_ends_as_one_comment(forge, server, status, carried_out):
    server.troubles = [Trouble("GET", status), Trouble("POST", status, carried_out=carried_out)]
    forge.publish(ISSUE, "report", "text")
    assert len(server.comments) == 1


def test_rate_limits_are_waited_out_as_each_asks(forge, server, waits):
    spent = (("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", "1"))
    server.troubles = [
        Trouble("GET", 403, spent),
        Trouble("POST", 429, (("Retry-After", "7"),)),
        Trouble("POST", 403, message="You have exceeded a secondary rate limit"),
    ]
    forge.publish(ISSUE, "report", "text")
    assert (waits, len(server.comments)) == ([1, 7, 60], 1)


def test_it_gives_up_on_a_long_limit_a_refusal_and_an_outage(forge, server, waits):
    later = (("RateLimit-Remaining", "0"), ("RateLimit-Reset", int(time.time()) + 3600))
    server.troubles = [Trouble("GET", 429, later), Trouble("GET", 403), *[Trouble("GET", 503)] * 9]
    for said in ("rate limit lifts in", "answered 403 trouble", "answered 503"):
        with pytest.raises(ForgeError, match=said):
            forge.publish(ISSUE, "report", "text")
    assert (waits, server.comments) == ([1, 2, 4], [])


def test_a_comment_may_fill_its_room_and_no_more(forge, server):
    forge.publish(ISSUE, "a", "x" * forge.room("a"))
    with pytest.raises(ForgeError, match="longer than"):
        forge.publish(ISSUE, "b", "x" * (forge.room("b") + 1))
    assert [len(body) for body in server.bodies("issues/7")] == [forge.limit]


def test_a_redirect_is_followed_on_the_same_server_only(server):
    forge = GitHub(server.url, "acme/old-name", TOKEN)
    moved = "/repos/acme/tally/issues/7/comments"
    to_here = (("Location", moved),)
    server.troubles = [Trouble("GET", 301, to_here), Trouble("POST", 307, to_here)]
    forge.publish(ISSUE, "report", "text")
    assert len(server.comments) == 1

    with serving() as other:
        server.troubles = [Trouble("GET", 301, (("Location", other.url + moved),))]
        with pytest.raises(ForgeError, match="which the token is not for"):
            forge.publish(ISSUE, "report", "text")
        assert other.requests == []


@pytest.mark.parametrize(
    ("url", "host", "project"),
    [
        ("git@code.invalid:acme/tally.git", "code.invalid", "acme/tally"),
        ("https://me:pw@code.invalid:8443/a/b/c/", "code.invalid:8443", "a/b/c"),
        ("ssh://git@code.invalid:2222/a/b.git", "code.invalid", "a/b"),
        ("/srv/git/tally.git", "", ""),
    ],
)
def test_remotes(url, host, project):
    assert parse_remote(url) == (host, project)


@pytest.mark.parametrize(("platform", "program"), [("github", "gh"), ("gitlab", "glab")])
def test_the_token_comes_from_the_cli_and_the_project_from_the_remote(
    platform, program, server, make_repo, monkeypatch
):
    repo = make_repo({f"bin/{program}": "#!/bin/sh\nexit 1\n"})
    repo.git("remote", "add", "origin", f"{server.url}/{PROJECT}.git")
    for name in [n for n in os.environ if n.startswith(("GH_", "GL_", "GITHUB", "GITLAB", "CI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(*next(iter(server.env(platform).items())))
    monkeypatch.setenv("PATH", f"{repo.root}/bin:{os.environ['PATH']}")
    repository = Repository.containing(repo.root)
    with pytest.raises(ForgeError, match=f"there is no token; set .* or run `{program} auth"):
        find_forge(repository, platform)

    repo.write({f"bin/{program}": f"#!/bin/sh\necho {TOKEN}\n"})
    find_forge(repository, platform).publish(ISSUE, "report", "text")
    assert len(server.bodies("issues/7")) == 1
