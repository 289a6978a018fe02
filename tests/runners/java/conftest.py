import pytest

from validate_core.testing import require_tools

# These JVMs live for seconds, too short for compiling much, or for verifying every class.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=5 -XX:+UseSerialGC -XX:-UsePerfData"
    " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)


@pytest.fixture
def jvm_repo(make_repo):
    """A repository whose checks are the java runner's alone, on JVMs that start quickly."""

    def make(tool, files):
        require_tools("java", tool)
        repo = make_repo(files)
        repo.env["JAVA_TOOL_OPTIONS"] = QUICK_JVM
        return repo

    return make
