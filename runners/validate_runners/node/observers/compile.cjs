// Compiles each listed file without running it. `node --check` would cost a process for each.
const fs = require("node:fs");
const vm = require("node:vm");

const [listing, report] = process.argv.slice(2);

function errorOf(compile) {
  try {
    compile();
    return null;
  } catch (error) {
    return error;
  }
}

const errors = [];
for (const path of JSON.parse(fs.readFileSync(listing, "utf8"))) {
  const source = fs.readFileSync(path, "utf8").replace(/^\uFEFF?#!/, "//");
  const asScript = errorOf(() => vm.compileFunction(source, [], { filename: path }));
  const asModule = asScript && errorOf(() => new vm.SourceTextModule(source));
  if (asModule) {
    // Only a script's error has a line, and in a module that is the line of its first import.
    const line = asScript.message === asModule.message && /:(\d+)\n/.exec(asScript.stack);
    errors.push([path, line ? Number(line[1]) : null, asModule.message]);
  }
}
fs.writeFileSync(report, JSON.stringify(errors));
