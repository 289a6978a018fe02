// What the reporters share: the plan that the runner wrote, and the journal that it reads back.
"use strict";
const fs = require("fs");

// Taken now, since a test may replace any of these with a mock.
const { writeSync } = fs;
const { stringify } = JSON;
const plan = JSON.parse(fs.readFileSync(process.env.VALIDATE_NODE_PLAN, "utf8"));
const only = new Set(plan.only);
const skip = new Set(plan.skip);
const journal = fs.openSync(plan.journal, "a");

function write(row) {
  writeSync(journal, stringify(row) + "\n");
}

function isSelected(file) {
  return !file || (!skip.has(file) && (only.size === 0 || only.has(file)));
}

function describe(error) {
  if (!error || typeof error.message !== "string") return { message: String(error), stack: "" };
  const name = error.name && error.name !== "Error" ? `${error.name}: ` : "";
  const stack = String(error.stack || "");
  return { message: name + error.message, stack, cause: String(error.cause?.stack || "") };
}

// An `exit` listener runs inside the call, so its stack shows who made it.
function reportEarlyExit(isEarly) {
  process.on("exit", (code) => {
    Error.stackTraceLimit = 30;
    const frames = String(new Error().stack).split("\n");
    const at = frames.findIndex((frame) => frame.includes("process.exit "));
    const callers = at < 0 ? [] : frames.slice(at + 1);
    if (callers.length > 0 && !/[( ]node:/.test(callers[0]) && isEarly(callers[0])) {
      const message = `process.exit(${code}) ended the run before its tests had finished`;
      write({ kind: "crash", message, stack: callers.join("\n") });
    }
  });
}

module.exports = { plan, write, isSelected, describe, reportEarlyExit };
