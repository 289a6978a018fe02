"""All that a plugin may import. Each name is loaded when it is first used. See docs/plugins.md."""

from validate_core.lazy import lazy_exports, lazy_imports

with lazy_exports():
    from validate_core.analyses.context import AnalysisContext
    from validate_core.analyses.scratch_copy import ScratchCopy
    from validate_core.bars import (
        gates_for,
        joined_bars,
        loosened,
        read_bars,
        split_floors,
    )
    from validate_core.cache.store import cache_folder
    from validate_core.change.code.new_code import new_code_lines
    from validate_core.change.diff import Change, FileChange, Hunk
    from validate_core.change.git import Repository
    from validate_core.change.roles import looks_like_test
    from validate_core.change.snapshot import OwnFiles
    from validate_core.change.tree import (
        Tree,
        folder_of,
        is_within,
        join_path,
    )
    from validate_core.cli.entry import run_validation
    from validate_core.cli.output import print_json, say
    from validate_core.errors import CheckError, Halt, InputError
    from validate_core.execute.baseline import mark_new
    from validate_core.host.analyses import Analysis
    from validate_core.host.hooks import API_VERSION, hookimpl
    from validate_core.host.interfaces import (
        GuardRule,
        Mention,
        MissingTool,
        PlanContext,
        Reader,
        Reporter,
        Resolution,
        Runner,
    )
    from validate_core.host.language_lookup import (
        language_of,
        project_environments,
        project_variables,
    )
    from validate_core.host.languages import (
        NEVER,
        Commands,
        Environment,
        Language,
        ProjectLayout,
        TestFiles,
        TestOutput,
        TestRunSigns,
    )
    from validate_core.host.measures import Measure, Topic, Wording
    from validate_core.host.registry import (
        installed_languages,
        installed_measures,
        installed_tools,
        learnings,
    )
    from validate_core.host.statement_rules import StatementRules
    from validate_core.host.suite_settings import SuiteSettings, SuiteSettingsFile
    from validate_core.inputs.markdown import (
        Bullet,
        Document,
        Fence,
        Line,
        Paragraph,
        Row,
        Section,
        Table,
        code_spans,
        parse_markdown,
        split_code_spans,
    )
    from validate_core.inputs.markdown_fields import Field, read_fields
    from validate_core.inputs.report_file import ReportFile
    from validate_core.inputs.text import (
        decode_text,
        did_you_mean,
        plain_text,
        read_bytes,
        read_text,
    )
    from validate_core.inputs.typed_edit import Splice, TypedFile
    from validate_core.inputs.xml_file import parse_xml
    from validate_core.inputs.yaml_file import YamlNode, parse_yaml
    from validate_core.jobs.job import Job, Running
    from validate_core.jobs.process_result import ProcessResult
    from validate_core.jobs.settings import RunSettings
    from validate_core.judge.guard_context import GuardContext
    from validate_core.masking.secrets import mask
    from validate_core.outline import Outline
    from validate_core.plan.needs import with_needs
    from validate_core.records.bar import Bar, Binding, BindingRule, Card, Gate, Reading, Threshold
    from validate_core.records.build import BuildOutput
    from validate_core.records.check import Check, Config, Surface, check_id_for, slug
    from validate_core.records.codec import to_data
    from validate_core.records.evidence import (
        Diagnostic,
        Evidence,
        Fault,
        FileCoverage,
        Location,
        Sample,
        TestCase,
        join_coverage,
    )
    from validate_core.records.finding import Finding, Verdict, fingerprint
    from validate_core.records.measures import (
        COVERAGE_MEASURES,
        LINT_MEASURES,
        TEST_MEASURES,
    )
    from validate_core.records.result import Counts, Result
    from validate_core.records.run import LeftOut, NotRun, Plan, Request, Run, Scope
    from validate_core.status import Status, standing
    from validate_core.system.processes import capture
    from validate_core.system.state import (
        locked,
        read_record,
        write_bytes,
        write_json,
        write_text,
        write_yaml,
    )
    from validate_core.system.yaml_text import dump_yaml
    from validate_core.toolkit import globs, http, programs, recipes, settings, shell, syntax
    from validate_core.toolkit.globs import matcher
    from validate_core.toolkit.product_queries import ProductQueries
    from validate_core.toolkit.replay_queries import ReplayQueries
    from validate_core.toolkit.source_queries import SourceQueries
    from validate_core.tools.definition import Tool, ToolThreshold
    from validate_core.tools.loader import load_tools
    from validate_core.workspace import Workspace

    # The names of the first release.
    Survey = PlanContext
    Site = RunSettings
    Review = GuardContext
    Standing = Status
    Outcome = ProcessResult
    Place = Location

__all__ = [
    "API_VERSION",
    "COVERAGE_MEASURES",
    "LINT_MEASURES",
    "NEVER",
    "TEST_MEASURES",
    "Analysis",
    "AnalysisContext",
    "Bar",
    "Binding",
    "BindingRule",
    "BuildOutput",
    "Bullet",
    "Card",
    "Change",
    "Check",
    "CheckError",
    "Commands",
    "Config",
    "Counts",
    "Diagnostic",
    "Document",
    "Environment",
    "Evidence",
    "Fault",
    "Fence",
    "Field",
    "FileChange",
    "FileCoverage",
    "Finding",
    "Gate",
    "GuardContext",
    "GuardRule",
    "Halt",
    "Hunk",
    "InputError",
    "Job",
    "Language",
    "LeftOut",
    "Line",
    "Location",
    "Measure",
    "Mention",
    "MissingTool",
    "NotRun",
    "Outcome",
    "Outline",
    "OwnFiles",
    "Paragraph",
    "Place",
    "Plan",
    "PlanContext",
    "ProcessResult",
    "ProductQueries",
    "ProjectLayout",
    "Reader",
    "Reading",
    "ReplayQueries",
    "ReportFile",
    "Reporter",
    "Repository",
    "Request",
    "Resolution",
    "Result",
    "Review",
    "Row",
    "Run",
    "RunSettings",
    "Runner",
    "Running",
    "Sample",
    "Scope",
    "ScratchCopy",
    "Section",
    "Site",
    "SourceQueries",
    "Splice",
    "Standing",
    "StatementRules",
    "Status",
    "SuiteSettings",
    "SuiteSettingsFile",
    "Surface",
    "Survey",
    "Table",
    "TestCase",
    "TestFiles",
    "TestOutput",
    "TestRunSigns",
    "Threshold",
    "Tool",
    "ToolThreshold",
    "Topic",
    "Tree",
    "TypedFile",
    "Verdict",
    "Wording",
    "Workspace",
    "YamlNode",
    "cache_folder",
    "capture",
    "check_id_for",
    "code_spans",
    "decode_text",
    "did_you_mean",
    "dump_yaml",
    "fingerprint",
    "folder_of",
    "gates_for",
    "globs",
    "hookimpl",
    "http",
    "installed_languages",
    "installed_measures",
    "installed_tools",
    "is_within",
    "join_coverage",
    "join_path",
    "joined_bars",
    "language_of",
    "lazy_imports",
    "learnings",
    "load_tools",
    "locked",
    "looks_like_test",
    "loosened",
    "mark_new",
    "mask",
    "matcher",
    "new_code_lines",
    "parse_markdown",
    "parse_xml",
    "parse_yaml",
    "plain_text",
    "print_json",
    "programs",
    "project_environments",
    "project_variables",
    "read_bars",
    "read_bytes",
    "read_fields",
    "read_record",
    "read_text",
    "recipes",
    "run_validation",
    "say",
    "settings",
    "shell",
    "slug",
    "split_code_spans",
    "split_floors",
    "standing",
    "syntax",
    "to_data",
    "with_needs",
    "write_bytes",
    "write_json",
    "write_text",
    "write_yaml",
]
