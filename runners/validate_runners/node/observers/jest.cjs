// A jest reporter. It sees the results before any `testResultsProcessor` can rewrite them.
"use strict";
const { write } = require("./journal.cjs");

function outcome(test) {
  if (test.status === "passed") return test.failing ? "expected-failure" : "passed";
  return test.status === "failed" ? "failed" : "skipped";
}

// What jest prints of each error's `cause`, by the test's titles. The results leave it out.
function causes(result) {
  const printed = (result.failureMessage || "").replace(/\x1b\[\d+m/g, "");
  const found = new Map();
  for (const part of printed.split(/^ {2}● /m)) {
    const at = part.search(/^ +Cause:$/m);
    if (at >= 0) found.set(part.slice(0, part.indexOf("\n")), part.slice(at));
  }
  return found;
}

module.exports = class Reporter {
  onTestResult(_, result) {
    const file = result.testFilePath;
    write({ kind: "file", file });
    const caused = causes(result);
    for (const test of result.testResults) {
      const stack = (test.failureMessages || [])[0] || (test.retryReasons || [])[0] || "";
      write({
        kind: "test",
        file,
        line: test.location ? test.location.line : null,
        titles: [...test.ancestorTitles, test.title],
        project: result.displayName ? result.displayName.name : "",
        outcome: outcome(test),
        flaky: test.status === "passed" && test.invocations > 1,
        ms: test.duration,
        stack,
        cause: caused.get([...test.ancestorTitles, test.title].join(" › ")),
      });
    }
    if (result.testExecError) {
      const stack = result.failureMessage || result.testExecError.stack || "";
      write({ kind: "broken", file, stack: stack.replace(/.*Test suite failed to run.*/, "") });
    }
  }

  onRunComplete() {
    write({ kind: "end" });
  }
};
