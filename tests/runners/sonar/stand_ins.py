"""A scanner and a server written from Sonar's documentation. No real one is run."""

import base64
from urllib.parse import parse_qsl, urlsplit

KEY = "com.shop:orders"
TOKEN = "squ_" + "7c1" * 8
SCANNER = f"""#!/bin/sh
[ "$SONAR_TOKEN" = {TOKEN} ] || echo "WARN no token"
echo "INFO token $SONAR_TOKEN"
[ -z "$SCAN_EXIT" ] || {{ echo "ERROR nothing was sent"; exit "$SCAN_EXIT"; }}
receipt=target/sonar/report-task.txt
for word; do
  case $word in -Dsonar.scanner.metadataFilePath=*) receipt=${{word#*=}};; esac
done
mkdir -p "$(dirname "$receipt")"
url=${{RECEIPT_URL:-$SONAR_HOST_URL}}
printf '%s\\n' projectKey={KEY} "serverUrl=$url" ceTaskId=task-2 \\
  "ceTaskUrl=$url/api/ce/task?id=task-2" >"$receipt"
"""


def condition(metric, comparator, limit, actual, status):
    names = ("metricKey", "comparator", "errorThreshold", "actualValue", "status")
    return dict(zip(names, (metric, comparator, limit, actual, status), strict=True))


def issue(line, path="app.txt", is_new=False, kind="CODE_SMELL"):
    return {
        "type": kind,
        "rule": "text:S1",
        "message": "Mend it.",
        "component": f"{KEY}:{path}",
        "line": line,
    } | {"is_new": is_new}


class Sonar:
    def __init__(self):
        self.login = f"Bearer {TOKEN}"
        self.states = ["SUCCESS"]
        self.gate = {"status": "OK", "conditions": [condition("new_bugs", "GT", "0", "0", "OK")]}
        self.issues = []
        self.hotspots = []
        #: Further values, which are served only on request.
        self.metrics = {}
        #: Answers that replace the usual ones, by path.
        self.instead = {}
        self.asked = []

    def be_old(self):
        self.login = "Basic " + base64.b64encode(f"{TOKEN}:".encode()).decode()

    def __call__(self, request, _):
        url = urlsplit(request.path)
        path, query = url.path.removeprefix("/api/"), dict(parse_qsl(url.query))
        self.asked.append((path, query))
        if path in self.instead:
            return self.instead[path]
        if request.headers["Authorization"] != self.login:
            return 401, b""
        return getattr(self, path.replace("/", "_"))(query)

    def system_status(self, query):
        return 200, {"status": "UP"}

    def ce_task(self, query):
        if query["id"] != "task-2":
            return 404, {"errors": [{"msg": "No such task"}]}
        state = self.states.pop(0) if self.states[1:] else self.states[0]
        task = {"id": "task-2", "status": state, "componentKey": KEY, "branch": "work"}
        return 200, {"task": task | ({"analysisId": "analysis-2"} if state == "SUCCESS" else {})}

    def qualitygates_project_status(self, query):
        is_ours = query.get("analysisId") == "analysis-2"
        return 200, {"projectStatus": self.gate if is_ours else {"status": "OK"}}

    def measures_component(self, query):
        measures = [
            {"metric": "coverage", "value": "71.5"},
            {"metric": "new_violations", "period": {"index": 1, "value": "2"}},
            {"metric": "new_duplicated_lines_density", "periods": [{"index": 1, "value": "0.5"}]},
        ]
        asked = query["metricKeys"].split(",")
        measures += [{"metric": k, "value": v} for k, v in self.metrics.items() if k in asked]
        return 200, {"component": {"key": query["component"], "measures": measures}}

    def hotspots_search(self, query):
        assert (query["project"], query["status"]) == (KEY, "TO_REVIEW")
        return 200, {"paging": {"total": len(self.hotspots)}, "hotspots": self.hotspots}

    def issues_search(self, query):
        page, size = int(query["p"]), int(query["ps"])
        if size > 500 or page * size > 10_000:
            return 400, {"errors": [{"msg": "Too far"}]}
        found = [i for i in self.issues if i["is_new"] or "inNewCodePeriod" not in query]
        found = [i for i in found if i["type"] in query.get("types", i["type"])]
        found = found if query.get("branch") == "work" else []
        listed = found[(page - 1) * size : page * size]
        keys = {each["component"] for each in listed}
        return 200, {
            "paging": {"pageIndex": page, "pageSize": size, "total": len(found)},
            "issues": listed,
            "components": [{"key": key, "path": key.removeprefix(f"{KEY}:")} for key in keys],
        }
