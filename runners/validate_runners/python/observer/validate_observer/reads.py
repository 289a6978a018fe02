"""Writes to $VALIDATE_READS what this process reads, starts and connects to, for the cache."""

from __future__ import annotations

import os
import sys

from . import unaudited

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VARIABLE = "VALIDATE_READS"
_OBSERVER = os.path.dirname(os.path.dirname(__file__))
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
_ENCODING = sys.getfilesystemencoding()
_APPENDING = os.O_WRONLY | os.O_APPEND | os.O_CREAT
_WRITING, _READ_AND_WRITE, _TRUNCATE = os.O_WRONLY | os.O_RDWR, os.O_RDWR, os.O_TRUNC
_KIND, _FOLDER = 0o170000, 0o040000
_MODULES = (".py", ".so", ".pth")
_LISTING_HELPERS = ("glob", "os", "pathlib")
# Imports, test discovery and coverage look only for modules, so another file is no change.
_SEEKING_MODULES = (
    *("_frozen_importlib", "importlib._bootstrap", "importlib.metadata", "importlib_metadata"),
    *("_pytest.", "unittest.loader", "coverage."),
)
# Tools read and rewrite these in every run, and give the same answer without them.
_TOOL_STATE = ("/.pytest_cache", "/.hypothesis", "/.coverage.", "/__pycache__")
# These open connections in native code, where no audit event is raised.
_NATIVE_CLIENTS = frozenset(
    {"psycopg", "psycopg2", "MySQLdb", "mariadb", "pyodbc", "pymssql", "cx_Oracle", "grpc"}
    | {"pycurl", "curl_cffi", "confluent_kafka", "zmq", "uvloop", "pylibmc", "_ldap"}
)


class ReadRecorder:
    """Handles audit events. It keeps its own references, since tests patch `os`."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._os = (os.open, os.write, os.close)
        self._stat, self._getcwd, self._fspath = os.stat, os.getcwd, os.fspath
        self._environ = os.environ
        self._noted: set[tuple[str, ...]] = set()
        self._unwritten: list[tuple[str, ...]] = []
        self._has_met_sockets = False
        self.handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "import": self._import,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.mkdir": self._make_folder,
            "os.remove": self._remove,
            "os.rename": self._put,
            "os.link": self._put,
            "os.symlink": self._put,
            "sqlite3.connect": self._open_database,
            "ctypes.dlopen": self._load_library,
            "subprocess.Popen": self._start,
            "os.exec": self._replace,
            "os.posix_spawn": self._replace,
            "os.system": lambda line: self._start("sh", ["sh", "-c", line], None, None),
            "socket.bind": self._bind,
            "socket.__new__": self._watch_sockets,
            "socket.connect": self._connect,
            "socket.sendto": self._connect,
            "socket.getaddrinfo": self._resolve,
        }

    def note(self, *fields: str) -> None:
        """Append a record. The file is reopened, since a test may close or count descriptors."""
        if fields in self._noted:
            return
        self._noted.add(fields)
        rows, self._unwritten = [*self._unwritten, fields], []
        text = "".join("\0".join(row) + "\0\n" for row in rows)
        open_file, write, close = self._os
        try:
            descriptor = open_file(self._file, _APPENDING, 0o600)
            try:
                write(descriptor, text.encode(_ENCODING, "surrogateescape"))
            finally:
                close(descriptor)
        except OSError:
            # Safe: a test has used up the descriptors or the like, and the next note brings these.
            self._unwritten += rows

    def note_path(self, kind: str, raw_path: Any, *more: str) -> None:
        path = self._absolute(raw_path)
        if path and (kind, path, *more) not in self._noted:
            if kind == "made" or not _is_irrelevant(path):
                self.note(kind, path, *more)
            self._noted.add((kind, path, *more))

    def _absolute(self, raw_path: Any) -> str:
        """Return an absolute path, or "" for a descriptor and for what no call would accept."""
        try:
            path = self._fspath(raw_path)
            text: str = path if isinstance(path, str) else path.decode(_ENCODING, "surrogateescape")
            if not text or "\0" in text:
                return ""
            return text if text[0] == "/" else f"{self._getcwd()}/{text}"
        except (TypeError, OSError):
            # Safe: the call itself then reads no file by name.
            return ""

    def _exists(self, path: str) -> bool:
        try:
            self._stat(path)
        except (OSError, ValueError):
            return False
        return True

    def _is_folder(self, path: str) -> bool:
        return self._exists(path) and self._stat(path).st_mode & _KIND == _FOLDER

    def _open(self, raw_path: Any, _mode: object, flags: int) -> None:
        path = self._absolute(raw_path)
        if not path or path == self._file:
            return
        if not flags & _WRITING:
            self._read(_source_of(path) if path.endswith(".pyc") else path)
        elif self._is_folder(path):
            # As tempfile does for a file with no name.
            return
        elif flags & _TRUNCATE or not self._exists(path):
            self.note_path("made", path)
        else:
            if flags & _READ_AND_WRITE:
                self._read(path)
            self.note_path("altered", path)

    def _read(self, path: str) -> None:
        if ("read", path) not in self._noted and not _is_irrelevant(path):
            is_file = self._exists(path) and not self._is_folder(path)
            self.note("read" if is_file else "probe", path)

    def _import(self, name: str, file: str | None, *_: object) -> None:
        if file:
            self._read(self._absolute(file))
        if name in _NATIVE_CLIENTS:
            self.note("unbounded", f"imported {name}, whose connections can't be seen")

    def _list(self, folder: Any) -> None:
        caller: Any = sys._getframe(2)
        while caller.f_back and _module_of(caller).partition(".")[0] in _LISTING_HELPERS:
            caller = caller.f_back
        is_for_modules = _module_of(caller).startswith(_SEEKING_MODULES)
        self.note_path("list", folder or ".", *_MODULES if is_for_modules else ())

    def _make_folder(self, raw_path: Any, _mode: int, parent: int) -> None:
        if parent == -1 and not self._exists(self._absolute(raw_path)):
            self.note_path("made", raw_path)

    def _remove(self, raw_path: Any, parent: int) -> None:
        if parent == -1:
            self.note_path("altered", raw_path)

    def _put(self, source: Any, target: Any, *_: int) -> None:
        """Record a link or a move. Its source counts as read, as the content came from there."""
        origin = self._absolute(source)
        if origin and self._exists(origin):
            self.note_path("search" if self._is_folder(origin) else "read", origin)
        self.note_path("altered" if self._is_folder(self._absolute(target)) else "made", target)

    def _open_database(self, raw_path: Any) -> None:
        name = self._fspath(raw_path)
        if isinstance(name, str) and name.startswith("file:"):
            name = "" if "mode=memory" in name else name[len("file:") :].partition("?")[0]
        if name != ":memory:":
            self._open(name, None, _READ_AND_WRITE)

    def _load_library(self, name: Any) -> None:
        if name and "/" in str(name):
            self._read(self._absolute(name))

    def _replace(self, program: Any, arguments: Any, env: Any) -> None:
        self._start(program, arguments, None, env)

    def _start(self, program: Any, arguments: Any, cwd: Any, env: Any) -> None:
        given = self._environ if env is None else env
        variables = {_text(name): _text(value) for name, value in given.items()}
        words = [_text(word).replace("\n", " \n") for word in (program, *list(arguments)[1:])]
        is_followed = (
            variables.get(VARIABLE) == self._file
            and "VALIDATE_PYTHON_PLAN" in variables
            and _OBSERVER in variables.get("PYTHONPATH", "").split(":")
            and not any(map(_shuts_observer_out, " ".join(words).split()))
        )
        path = variables.get("PATH", os.defpath)
        self.note("run", self._absolute(cwd or "."), path, "python" if is_followed else "", *words)

    def _watch_sockets(self, *_: object) -> None:
        """Wrap `bind`, since the port that the system chooses is only known after it."""
        kind = getattr(sys.modules.get("socket"), "socket", None)
        if self._has_met_sockets or not isinstance(kind, type):
            return
        self._has_met_sockets = True
        bind = kind.bind  # type: ignore[attr-defined]

        def watched_bind(socket: Any, address: Any) -> None:
            bind(socket, address)
            if isinstance(bound := socket.getsockname(), tuple):
                self.note("listen", str(bound[1]))

        kind.bind = watched_bind  # type: ignore[attr-defined]

    def _bind(self, _socket: Any, address: Any) -> None:
        if not isinstance(address, tuple):
            self.note("listen", self._socket_path(address))

    def _connect(self, _socket: Any, address: Any) -> None:
        if isinstance(address, tuple):
            self.note("connect", _text(address[0]), str(address[1]))
        else:
            self.note("connect", self._socket_path(address), "")

    def _socket_path(self, address: Any) -> str:
        return self._absolute(address) or repr(address)

    def _resolve(self, host: Any, port: Any, *_: object) -> None:
        """Record a look-up as a connection: a name that fails today may resolve tomorrow."""
        name = _text(host or "")
        if "." in name and not name.replace(".", "").isdigit():
            self.note("connect", name, str(port))


def start() -> None:
    if not os.environ.get(VARIABLE):
        return
    recorder = ReadRecorder(os.environ[VARIABLE])
    handlers = recorder.handlers

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            try:
                handlers[event](*arguments)
            except Exception as error:
                recorder.note("unbounded", f"did what could not be followed: {event}, {error!r}")

    recorder.note("start", "variables")
    sys.addaudithook(hook)
    unaudited.watch_stat_calls(recorder)
    unaudited.watch_variables(recorder)


def _module_of(frame: Any) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_irrelevant(path: str) -> bool:
    """Return whether the cache key covers the path already, or it is a tool's own state."""
    if path.startswith(_STANDARD_LIBRARY):
        return "-packages" not in path or "/__pycache__" in path
    if path.startswith(_OBSERVER) or path.endswith("/.coverage"):
        return True
    # pytest numbers its temporary folders and clears the old ones. Others may keep files deeper.
    _, temporary, below = path.rpartition("/pytest-of-")
    if temporary and (below.count("/") < 2 or below.endswith("/.lock")):
        return True
    return any(part in path for part in _TOOL_STATE)


def _source_of(compiled: str) -> str:
    """Return the source of a `.pyc` file. An import opens only the bytecode, if that is current."""
    folder, _, name = compiled.rpartition("/")
    if sys.pycache_prefix and folder.startswith(sys.pycache_prefix):
        folder = "/" + folder[len(sys.pycache_prefix) :].lstrip("/")
    elif folder.endswith("/__pycache__"):
        folder = folder[: -len("/__pycache__")]
    else:
        return compiled
    return f"{folder}/{name.partition('.')[0]}.py"


def _shuts_observer_out(word: str) -> bool:
    is_option = word[:1] == "-" and word[1:].isalpha() and len(word) < 6
    return (is_option and not set("IES").isdisjoint(word)) or "PYTHONPATH=" in word


def _text(value: Any) -> str:
    text = value.decode(_ENCODING, "surrogateescape") if isinstance(value, bytes) else str(value)
    return text.replace("\0", "")
