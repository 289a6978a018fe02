// Loaded into the process of each file that `node --test` runs.
"use strict";

if (process.env.VALIDATE_NODE_PLAN && !process.execArgv.includes("--test")) {
  const { write, isSelected, reportEarlyExit } = require("./journal.cjs");
  // The processes that a test starts may exit as they like.
  delete process.env.VALIDATE_NODE_PLAN;
  const file = require("path").resolve(process.argv[1] || "");
  if (!isSelected(file)) process.exit(0);
  write({ kind: "file", file });
  reportEarlyExit(() => true);
}
