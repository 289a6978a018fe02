// A vitest reporter. The JSON one leaves out retries, `test.fails` and unhandled errors.
import { createRequire } from "node:module";

const { write, describe } = createRequire(import.meta.url)("./journal.cjs");

function failure(error) {
  if (!error) return {};
  const { message, stack } = describe(error);
  const at = error.loc && error.loc.line ? [{ file: error.loc.file || error.id, ...error.loc }] : [];
  const lines = (frames) => frames.map((f) => `    at ${f.file}:${f.line}:1`);
  const frames = lines([...at, ...(error.stacks || [])]);
  const cause = lines(error.cause?.stacks || []).join("\n") || describe(error).cause;
  return { message, stack: [...frames, stack].join("\n"), cause };
}

function outcome(task, state) {
  if (state === "pass") return task.fails ? "expected-failure" : "passed";
  if (state === "fail") return "failed";
  return [task.mode, state].some((word) => word === "skip" || word === "todo") ? "skipped" : "error";
}

function visit(task, file, titles) {
  const result = task.result || {};
  const error = (result.errors || [])[0];
  const where = { file: file.filepath, project: file.projectName, titles };
  const line = task.location ? task.location.line : null;
  if (task.tasks) {
    if (error) write({ kind: "broken", ...where, line, ...failure(error) });
    for (const inner of task.tasks) visit(inner, file, [...titles, inner.name]);
    return;
  }
  const flaky = result.state === "pass" && result.retryCount > 0 && !task.fails;
  const row = { outcome: outcome(task, result.state), flaky, ms: result.duration };
  write({ kind: "test", ...where, line, ...row, ...failure(error) });
}

export default class Reporter {
  // Vitest 3 calls both of these, older ones the first, newer ones the second.
  onFinished(files = [], errors = []) {
    if (this.ended) return;
    this.ended = true;
    for (const file of files) {
      write({ kind: "file", file: file.filepath });
      visit(file, file, []);
    }
    for (const error of errors) write({ kind: "unhandled", ...failure(error) });
    write({ kind: "end" });
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }
}
