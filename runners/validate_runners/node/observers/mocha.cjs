// A mocha reporter. It also narrows the run: every file is loaded, so root hooks still apply.
"use strict";
const { write, describe, isSelected, reportEarlyExit } = require("./journal.cjs");

let ended = false;
reportEarlyExit((caller) => !ended && !/node_modules.mocha./.test(caller));

function record(test, outcome, error) {
  const file = test.file || (test.parent && test.parent.file);
  const flaky = outcome === "passed" && test.currentRetry() > 0;
  const failure = error ? describe(error) : {};
  const titles = test.titlePath();
  write({ kind: "test", file, titles, outcome, flaky, ms: test.duration, ...failure });
  process.stdout.write(`${outcome}: ${titles.join(" > ")}\n${error ? `${failure.stack}\n` : ""}`);
}

// Mocha steps aside and emits a rejection again. If no test listens either, it would be lost.
function reportRejection(reason) {
  const isLost = process.listenerCount("unhandledRejection") === 1;
  if (isLost) write({ kind: "unhandled", ...describe(reason) });
}

module.exports = function Reporter(runner) {
  const root = runner.suite;
  root.suites = root.suites.filter((suite) => isSelected(suite.file));
  root.tests = root.tests.filter((test) => isSelected(test.file));
  process.on("unhandledRejection", reportRejection);
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => record(test, "skipped"));
  runner.on("fail", (test, error) => record(test, test.type === "hook" ? "error" : "failed", error));
  runner.once("end", () => {
    ended = true;
    write({ kind: "end" });
  });
};
