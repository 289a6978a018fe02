// A jest reporter. It sees the results before any `testResultsProcessor` can rewrite them.
"use strict";
const { write } = require("./journal.cjs");

function outcome(test) {
  if (test.status === "passed") return test.failing ? "expected-failure" : "passed";
  return test.status === "failed" ? "failed" : "skipped";
}

module.exports = class Reporter {
  onTestResult(_, result) {
    const file = result.testFilePath;
    write({ kind: "file", file });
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
