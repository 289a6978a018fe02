"""A PostgreSQL server of our own: no TCP port, no durability, and gone when the block ends."""

from __future__ import annotations

import contextlib
import glob
import os
import pwd
import re
import signal
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from validate_core.api import CheckError, Job, Running

INSTALL = "brew install postgresql" if sys.platform == "darwin" else "apt-get install postgresql"
USER = "postgres"
# Debian, Red Hat, Homebrew and Postgres.app keep the server off the PATH.
_INSTALL_FOLDERS = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
)
_CLUSTER = ("-A", "trust", "-U", USER, "-E", "UTF8", "--no-locale", "--no-sync")
_SETTINGS = ("listen_addresses=", "fsync=off", "shared_buffers=16MB", "log_min_messages=fatal")
_AS_USER = (
    "import os, sys; _, user, group, *command = sys.argv; os.setgroups([]);"
    "os.setgid(int(group)); os.setuid(int(user)); os.execv(command[0], command)"
)
_MAX_SOCKET_FOLDER_LENGTH = 60


@dataclass(frozen=True)
class Server:
    #: The folder of its socket.
    folder: Path
    job: Job
    running: Running

    @property
    def socket(self) -> str:
        return str(self.folder / ".s.PGSQL.5432")

    @property
    def variables(self) -> dict[str, str | None]:
        """The variables that point a user's command at this server, and at no other."""
        url = f"postgresql://{USER}@/postgres?host={self.folder}"
        ours = {"PGHOST": str(self.folder), "PGUSER": USER, "PGDATABASE": "postgres"}
        return {**_no_libpq(self.job), **ours, "DATABASE_URL": url}

    def wait(self, seconds: float) -> None:
        """Raise if the server has ended, the check's time is up or the run was interrupted."""
        if self.running.wait(seconds) is not None:
            raise CheckError(f"PostgreSQL stopped\n{self.running.output.tail()}")
        if self.job.seconds_left <= 0:
            raise CheckError(f"timed out after {self.job.check.timeout:g} s", cause="code")


def server_program(job: Job) -> Path | None:
    """Return the server on the PATH, else the newest that is installed."""
    homes = (folder for pattern in _INSTALL_FOLDERS for folder in glob.glob(pattern))
    newest = sorted(homes, key=lambda home: [*map(int, re.findall(r"\d+", home))], reverse=True)
    candidates = (job.which("initdb"), *(f"{home}/initdb" for home in newest))
    programs = (Path(path).resolve().with_name("postgres") for path in candidates if path)
    return next(filter(Path.is_file, programs), None)


@contextlib.contextmanager
def temporary_server(job: Job) -> Iterator[Server]:
    program = server_program(job) or (job.install() and server_program(job))
    if not program:
        raise CheckError(f"no PostgreSQL server was found; get one with `{INSTALL}`")
    with tempfile.TemporaryDirectory(prefix="validate-pg-", dir=_temporary_folder()) as name:
        folder, env = Path(name), _no_libpq(job) | {"LC_ALL": "C"}
        launcher, data = _without_root(folder), folder / "data"
        initdb = [*launcher, str(program.with_name("initdb")), "-D", str(data), *_CLUSTER]
        made = job.run(initdb, cwd=folder, env=env, stdout=job.out / "initdb.log")
        if made.exit:
            raise CheckError(f"initdb failed (exit {made.exit})\n{made.tail()}")
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        command = [*launcher, str(program), "-D", str(data), "-k", name, *settings]
        with job.start(command, cwd=folder, env=env) as running:
            server = Server(folder, job, running)
            try:
                while "ready" not in _lock_file(data):
                    server.wait(0.02)
                yield server
            finally:
                # Its children leave the process group; this signal makes it end them at once.
                # Safe: the answer is in by now, and leaving the block ends the server anyway.
                with contextlib.suppress(OSError, IndexError, ValueError):
                    os.kill(int(_lock_file(data)[0]), signal.SIGQUIT)
                running.wait(10)


def _lock_file(data: Path) -> list[str]:
    """Return the words of the server's lock file: its process id first, and its state last."""
    try:
        return (data / "postmaster.pid").read_text(errors="replace").split()
    except OSError:
        # Safe: the caller waits on, until the server stops or the time is up.
        return []


def _temporary_folder() -> str:
    """Return a folder with a short path, for the socket, that the server's user can enter."""
    usual = tempfile.gettempdir()
    return usual if os.geteuid() and len(usual) < _MAX_SOCKET_FOLDER_LENGTH else "/tmp"


def _without_root(folder: Path) -> list[str]:
    """Return the prefix that runs a program as another user, since PostgreSQL refuses root."""
    if os.geteuid():
        return []
    user = group = 65534
    # Safe: the server then runs as nobody.
    with contextlib.suppress(KeyError):
        user, group = pwd.getpwnam(USER)[2:4]
    os.chown(folder, user, group)
    return [sys.executable, "-I", "-S", "-c", _AS_USER, str(user), str(group)]


def _no_libpq(job: Job) -> dict[str, str | None]:
    return {name: None for name in job.env if name.startswith("PG")}
