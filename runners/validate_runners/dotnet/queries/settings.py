"""The files and options that decide how `dotnet test` runs."""

from __future__ import annotations

from validate_core.api import SuiteSettings, SuiteSettingsFile

_PROJECT_FRAGMENTS = (
    r"(?i)<Compile\s+Remove=[^>]*/>|<(VSTestTestCaseFilter|RunSettingsFilePath)>[^<]*</\1>"
    r"|<IsTestProject>\s*false\s*</IsTestProject>"
)
_SOLUTION_MEMBER = r"[\w\\/.-]+\.csproj|(?<=['\"]):?[\w:-]+(?=['\"])"


class CSharpSuiteSettings(SuiteSettings):
    files = (
        SuiteSettingsFile(r".*\.csproj|Directory\.Build\..*", _PROJECT_FRAGMENTS),
        # All that matters in a solution is its list of projects.
        SuiteSettingsFile(r".*\.slnx?", members=_SOLUTION_MEMBER, read=lambda text: None),
        SuiteSettingsFile(r".*\.runsettings|xunit\.runner\.json"),
    )
    filters = r"<(Compile Remove|VSTestTestCaseFilter).*"
    non_test_path = r"\.csproj$"
