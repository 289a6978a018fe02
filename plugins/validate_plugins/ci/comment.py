"""The reporter that keeps one comment on the pull request up to date."""

from __future__ import annotations

import os

from validate_core.api import Reporter, Repository, Request, Run, lazy_imports, say
from validate_plugins.ci.event import current_request

with lazy_imports():
    from validate_plugins.forges import comments, locate, rest
    from validate_plugins.reporters import markdown

_HOW_TO_ACCEPT = (
    "\nA reviewer with write access, other than the author, accepts a finding by commenting "
    "`/validate accept FINGERPRINT reason`, then running this job again.\n"
)


class RequestComment(Reporter):
    name = "pull request comment"

    def publish(self, run: Run, request: Request, repository: Repository) -> None:
        target = current_request()
        if target is None or target.is_queued or request.post is False:
            return
        key = os.environ.get("VALIDATE_COMMENT_KEY") or "report"
        closing = _HOW_TO_ACCEPT if any(f.acceptable for f in run.verdict.findings) else ""
        try:
            forge = locate.find_forge(repository, target.platform)
            text = markdown.render(run, forge.room(key) - len(closing)) + closing
            forge.publish(comments.Thread(target.number, is_request=True), key, text)
        except rest.ForgeError as error:
            # Safe: the job's exit code carries the verdict.
            why = "; a fork's token can only read" if error.status == 403 else ""
            say(f"validate: the report was not posted: {error}{why}", err=True)
