import pytest

from validate_core.testing import require_tools

QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"


@pytest.fixture
def jvm_repo(make_repo):
    """A repository whose checks are the java runner's alone, on JVMs that start quickly."""

    def make(tool, files):
        require_tools("java", tool)
        repo = make_repo(files)
        repo.env["JAVA_TOOL_OPTIONS"] = QUICK_JVM
        return repo

    return make
