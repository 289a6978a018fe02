// A reporter for `node --test`. Its JUnit one names no files, and counts a file as a test.
"use strict";
const { resolve } = require("path");
const { fileURLToPath } = require("url");
const { write, describe } = require("./journal.cjs");

const pathOf = (file) => (file && file.startsWith("file:") ? fileURLToPath(file) : file);
const isSet = (flag) => flag !== undefined && flag !== false;

function outcome(passed, data) {
  if (isSet(data.skip)) return passed ? "skipped" : "failed";
  if (isSet(data.todo)) return passed ? "skipped" : "expected-failure";
  return passed ? "passed" : "failed";
}

function rowOf(passed, data, titles, printed) {
  const { error, type, duration_ms: ms } = data.details || {};
  const file = pathOf(data.file);
  const failure = error ? describe(error.cause || error) : {};
  if (data.nesting === 0 && resolve(data.name) === resolve(file || data.name) && (file || passed)) {
    return passed ? null : { kind: "broken", file, stack: printed.get(file) || failure.message };
  }
  // A group only repeats what its tests have said.
  if (error && error.failureType === "subtestsFailed") return null;
  if (type === "suite" && passed && !isSet(data.skip)) return null;
  const row = { file, line: data.line, titles, outcome: outcome(passed, data), ms };
  return { kind: "test", ...row, ...failure };
}

module.exports = async function* report(events) {
  const titles = [];
  const printed = new Map();
  for await (const { type, data } of events) {
    if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:stderr" || (type === "test:diagnostic" && data.file)) {
      const file = resolve(pathOf(data.file));
      printed.set(file, `${printed.get(file) || ""}${data.message.trimEnd()}\n`.slice(-8000));
    } else if (type === "test:pass" || type === "test:fail") {
      const path = [...titles.slice(0, data.nesting), data.name];
      const row = rowOf(type === "test:pass", data, path, printed);
      if (row) write(row);
    }
  }
  write({ kind: "end" });
};
