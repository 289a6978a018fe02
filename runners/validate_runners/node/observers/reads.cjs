// Writes to $VALIDATE_READS what this process reads, starts and connects to, for the cache.
"use strict";
const children = require("child_process");
const dgram = require("dgram");
const fs = require("fs");
const Module = require("module");
const net = require("net");
const { tmpdir } = require("os");
const { basename, dirname } = require("path");
const { fileURLToPath } = require("url");

// Taken now, since a test may replace any of these with a mock.
const { openSync, statSync, writeSync } = fs;
const cwd = process.cwd.bind(process);
const file = process.env.VALIDATE_READS;
// Tools read and rewrite these in every run, and give the same answer without them.
const IN_PROJECT =
  /\/(node_modules\/\.(cache|vite[\w-]*)|\.npm|\.nyc_output|coverage\/\.?tmp[^/]*)(\/|$)|\.(tsbuildinfo|eslintcache)$/;
const IN_TEMPORARY = /^\/(jest_|(node|v8)-compile-cache|tsx-)/;
const temporary = tmpdir();
const SCRIPT = /\.([cm]?[jt]sx?|json|node)$/;
const SANDBOX = /(^|[\s"'=])--(experimental-)?(permission|policy)(?![\w-])/;
const PRELOAD = /--require "[^"]*\/observers\/reads\.cjs" ?/g;
const noted = new Set();
let descriptor;
let unwritten = "";

function note(...fields) {
  const line = fields.join("\0") + "\0\n";
  if (noted.has(line)) return;
  noted.add(line);
  const isBehind = unwritten !== "";
  unwritten += line;
  if (flush() || isBehind) return;
  process.off("exit", flush).once("exit", flush);
}

// A test may have put a mock in the place of the whole file system for a while.
function flush() {
  try {
    // Node's own `appendFileSync` would come back here.
    descriptor ??= openSync(file, "a", 0o600);
    writeSync(descriptor, unwritten);
    unwritten = "";
    return true;
  } catch {
    return false;
  }
}

function isToolState(path) {
  // On macOS the temporary folder lies behind a link.
  const at = path.indexOf(temporary);
  return IN_PROJECT.test(path) || (at >= 0 && IN_TEMPORARY.test(path.slice(at + temporary.length)));
}

// Empty for a descriptor, and for what no call would accept.
function absolute(spelled) {
  let path = spelled;
  if (Buffer.isBuffer(path)) path = path.toString();
  else if (path?.protocol === "file:") path = fileURLToPath(path.href);
  if (typeof path !== "string" || !path || path.includes("\0")) return "";
  return path[0] === "/" ? path : `${cwd()}/${path}`;
}

function status(path) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function noter(kind) {
  return (spelled) => {
    const path = absolute(spelled);
    if (path && (kind === "made" || !isToolState(path))) note(kind, path);
  };
}

const [probe, list, search, made, altered] = ["probe", "list", "search", "made", "altered"].map(noter);
const wasRead = new Set();

function read(spelled) {
  const path = absolute(spelled);
  if (!path || wasRead.has(path) || isToolState(path)) return;
  wasRead.add(path);
  const isFile = status(path)?.isFile();
  note(isFile ? "read" : "probe", path);
  // The loader reads the manifest that a module belongs to in native code.
  if (isFile && SCRIPT.test(path)) readManifestOf(dirname(path));
}

const searchedForManifest = new Set();

function readManifestOf(folder) {
  if (searchedForManifest.has(folder) || folder === "/") return;
  searchedForManifest.add(folder);
  if (status(`${folder}/package.json`)) note("read", `${folder}/package.json`);
  else readManifestOf(dirname(folder));
}

function open(spelled, flags = "r") {
  const { O_WRONLY, O_RDWR, O_TRUNC } = fs.constants;
  const has = (letters, bits) => (typeof flags === "number" ? flags & bits : letters.test(flags));
  const path = absolute(spelled);
  if (typeof flags === "function" || !has(/[wa+]/, O_WRONLY | O_RDWR)) read(path);
  else if (status(path)?.isDirectory()) probe(path);
  else if (has(/w/, O_TRUNC) || !status(path)) made(path);
  else {
    if (has(/\+/, O_RDWR)) read(path);
    altered(path);
  }
}

function makeFolder(spelled) {
  let top = absolute(spelled);
  if (!top || status(top)) return;
  while (!status(dirname(top))) top = dirname(top);
  made(top);
}

// What a copy, a link or a moved file holds was not made here, so its source counts as read.
function put(source, target) {
  const origin = status(absolute(source));
  if (origin) (origin.isDirectory() ? search : read)(source);
  if (status(absolute(target))?.isDirectory()) altered(target);
  else made(target);
}

// A proxy keeps the function's own properties, such as its form for `promisify`.
function watch(holder, name, before, after) {
  if (typeof holder[name] !== "function") return;
  holder[name] = new Proxy(holder[name], {
    apply(real, self, args) {
      try {
        before.call(self, args);
      } catch (error) {
        note("unbounded", `did what could not be followed: ${name}, ${error?.message}`);
      }
      const result = Reflect.apply(real, self, args);
      after?.(result);
      return result;
    },
  });
}

function watchFiles() {
  const listing = (path, options) => (options?.recursive ? search : list)(path);
  const handlers = {
    readFile: read,
    createReadStream: read,
    openAsBlob: read,
    open,
    writeFile: (path, _, options) => open(path, options?.flag ?? "w"),
    appendFile: (path) => open(path, "a"),
    readdir: listing,
    opendir: listing,
    mkdir: makeFolder,
    ...Object.fromEntries(["stat", "lstat", "access", "exists"].map((name) => [name, probe])),
    ...Object.fromEntries(["rm", "unlink"].map((name) => [name, altered])),
    ...Object.fromEntries(["cp", "copyFile", "rename", "link", "symlink"].map((name) => [name, put])),
  };
  for (const [name, handle] of Object.entries(handlers)) {
    const before = (args) => handle(args[0], args[1], args[2]);
    watch(fs, name, before);
    watch(fs, `${name}Sync`, before);
    watch(fs.promises, name, before);
  }
  watch(fs, "mkdtempSync", () => {}, made);
  watch(fs.promises, "mkdtemp", () => {}, (making) => making.then(made, () => {}));
  watch(fs, "mkdtemp", (args) => {
    const done = args.pop();
    args.push((error, folder) => (made(folder), done(error, folder)));
  });
}

function watchModules() {
  // A module that is missing today may be there tomorrow, under any ending.
  const resolve = Module._resolveFilename;
  Module._resolveFilename = function (request, parent, ...rest) {
    try {
      return resolve.call(this, request, parent, ...rest);
    } catch (error) {
      if (/^[./]/.test(request)) {
        const path = request[0] === "/" ? request : `${parent?.path ?? cwd()}/${request}`;
        for (const ending of ["", ".js", ".json"]) probe(path + ending);
      }
      throw error;
    }
  };
  watch(process, "dlopen", (args) => (read(args[1]), note("native")));
}

// A sandboxed Node may not load this file, and would crash. `replace` sets the child's environment.
function started(words, options, replace) {
  let env = options?.env ?? process.env;
  if (env.NODE_OPTIONS && SANDBOX.test([...words, env.NODE_OPTIONS].join(" "))) {
    env = { ...env, NODE_OPTIONS: env.NODE_OPTIONS.replace(PRELOAD, "") };
    replace(env);
  }
  const name = basename(words[0]);
  const folder = absolute(options?.cwd) || cwd();
  if (name === "esbuild" || name === "watchman") return note("native");
  // Newer versions of TypeScript are one native program, to which the project's texts are a guide.
  if (/\/node_modules\/.*\/lib\/(tsc|tsgo)$/.test(words[0])) return note("blind");
  if (name === "find" && !words.some((word) => /^-(exec|ok)/.test(word))) {
    const end = words.findIndex((word) => /^[-(!]/.test(word));
    for (const top of words.slice(1, end < 0 ? undefined : end)) {
      search(top[0] === "/" ? top : `${folder}/${top}`);
    }
    return;
  }
  const isFollowed =
    env.VALIDATE_READS === file &&
    String(env.NODE_OPTIONS).includes(basename(__filename)) &&
    !words.some((word) => word.includes("NODE_OPTIONS="));
  const plain = words.map((word) => word.replaceAll("\0", "").replaceAll("\n", " \n"));
  note("run", folder, env.PATH ?? "/usr/bin:/bin", isFollowed ? "node" : "", ...plain);
}

function watchProcesses() {
  const watchSync = (name, isLine) =>
    watch(children, name, (args) => {
      const [program, ...rest] = args;
      const words = [program, ...(rest.find(Array.isArray) ?? [])].map(String);
      const options = rest.find((each) => each && !Array.isArray(each));
      const replace = (env) => args.splice(1, 2, ...rest.filter(Array.isArray), { ...options, env });
      started(isLine || options?.shell ? ["sh", "-c", words.join(" ")] : words, options, replace);
    });
  watchSync("spawnSync", false);
  watchSync("execFileSync", false);
  watchSync("execSync", true);
  watch(process, "execve", (args) => {
    const [program, words = [], env] = args;
    started([program, ...words.slice(1)], { env }, (other) => args.splice(1, 2, words, other));
  });
  // All that isn't synchronous passes through here.
  watch(children.ChildProcess.prototype, "spawn", ([options]) => {
    const { file, args, cwd, envPairs } = options;
    const pairs = envPairs?.map((pair) => pair.split(/=(.*)/s, 2));
    const replace = (env) => (options.envPairs = Object.entries(env).map((pair) => pair.join("=")));
    started([file, ...args.slice(1)], { cwd, env: pairs && Object.fromEntries(pairs) }, replace);
  });
}

function watchNetwork() {
  const listening = function () {
    this.once("listening", () => {
      const address = this.address();
      if (address) note("listen", typeof address === "string" ? absolute(address) : address.port);
    });
  };
  watch(net.Server.prototype, "listen", listening);
  watch(dgram.Socket.prototype, "bind", listening);
  watch(net.Socket.prototype, "connect", (args) => {
    const [first, second] = Array.isArray(args[0]) ? args[0] : args;
    let to = first;
    if (typeof first !== "object") to = isNaN(first) ? { path: first } : { port: first, host: second };
    if (!to.path) note("connect", typeof to.host === "string" ? to.host : "localhost", to.port);
    else if (!/watchman/.test(to.path) && !isToolState(to.path)) note("connect", absolute(to.path), "");
  });
  for (const name of ["send", "connect"]) {
    watch(dgram.Socket.prototype, name, () => note("unbounded", "sent a datagram"));
  }
}

// A process may outlive the run, and the folder that holds the file.
if (file && status(dirname(file))) {
  note("start");
  watchFiles();
  watchModules();
  watchProcesses();
  watchNetwork();
  Module.syncBuiltinESMExports();
}
