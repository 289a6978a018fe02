from validate_core.inputs.report_file import ReportFile
from validate_core.jobs.reports import read_report
from validate_plugins.readers import validate_readers


def read(path):
    """The format's name and the evidence."""
    return read_report(ReportFile(path, path.name), list(validate_readers()))


def evidence_of(folder, content):
    path = folder / "report"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read(path)[1]
