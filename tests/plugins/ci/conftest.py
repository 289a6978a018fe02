"""The loopback forge, with the pull request and the permissions that its docs describe too."""

import re

import pytest

from tests.plugins.forges.forge_server import serving

#: Each person's id, GitHub permission and GitLab access level.
PEOPLE = {"author": (1, "write", 30), "reviewer": (2, "write", 30), "reader": (3, "read", 20)}
BRANCH = "feature/7-$(touch${IFS}pwned)"


def person(name):
    return {"id": PEOPLE.get(name, [9])[0], "login": name, "username": name}


def answer(path):
    if re.search(r"/(pulls|merge_requests)/7$", path):
        author = person("author")
        return {"user": author, "author": author, "head": {"ref": BRANCH}, "source_branch": BRANCH}
    for name, (number, permission, level) in PEOPLE.items():
        if path.endswith((f"/collaborators/{name}/permission", f"/members/all/{number}")):
            return {"permission": permission, "access_level": level}
    return None


@pytest.fixture
def forge():
    with serving() as server:

        class Handler(server.RequestHandlerClass):
            def carry_out(self, sent):
                found = answer(self.path)
                return (200, found) if found else super().carry_out(sent)

        def comment(thread, name, body, updated_at="2026-01-01T10:00:00Z"):
            times = {"created_at": "2026-01-01T10:00:00Z", "updated_at": updated_at}
            server.add(thread, body).update(user=person(name), author=person(name), **times)

        server.RequestHandlerClass, server.comment, server.branch = Handler, comment, BRANCH
        yield server
