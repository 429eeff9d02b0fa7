// Imports each Playwright test of this folder, and runs the original and the skill on the real app,
// healthy and broken. Exits with 1 if a test does not import whole, or a pair of verdicts differs.
// usage: SKILLWATCH_CHROME=PATH [RUN_MS=60000] node compare.mjs SKILLWATCH [APP...]
//
// The recorder of Playwright 1.66.1 wrote each *.recorded.spec.ts from scripted input, and only the
// site's origin was taken out. The other tests are model-written. All are for the apps' new versions.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { WAIT_MS } from "./playwright.config.mjs";

/**
 * @typedef {object} Condition
 * @property {string} [version] The app's, if not the new one.
 * @property {(request: http.IncomingMessage) => boolean} [refuses] Whether the answer is a 500.
 * @property {(body: string) => string} [rewrites] For pages and data.
 * @typedef {{ file: string, line: number, title: string, skill: string }} Test
 */

const RUN_MS = Number(process.env.RUN_MS ?? 60_000);
const HANGS = "hangs";
const APPS = ["django", "sqlite-web", "swagger", "mkdocs-material", "radicale"];
const ASSERTED = /Editors|dave@|Camp Stove|Rex|nightly|Family events/g;
/** @type {Record<string, Condition>} */
const CONDITIONS = {
  healthy: {},
  "old version": { version: "old" },
  "writes fail": { refuses: ({ method }) => !["GET", "PROPFIND"].includes(method ?? "") },
  "no scripts": { refuses: ({ url }) => /\.js(\?|$)/.test(url ?? "") },
  "no data": {
    rewrites: (body) => body.replace(/<tbody>.*?<\/tbody>/gs, "").replace(/^\[.*\]$/s, "[]"),
  },
  "other text": { rewrites: (body) => body.replace(ASSERTED, "Other") },
};

const [binary, ...chosen] = process.argv.slice(2);
if (!binary || !process.env.SKILLWATCH_CHROME || chosen.some((app) => !APPS.includes(app))) {
  console.error(`usage: SKILLWATCH_CHROME=PATH node compare.mjs SKILLWATCH [${APPS.join("|")}]...`);
  process.exit(2);
}
const here = path.dirname(fileURLToPath(import.meta.url));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "skillwatch-compare-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
process.on("SIGINT", () => process.exit(130));
const settings = `sandbox: ${process.getuid?.() !== 0}\nlimits: { step: ${WAIT_MS}ms }\n`;
fs.writeFileSync(path.join(scratch, "skillwatch.yaml"), settings);
process.env.PASSWORD = process.env.SKILLWATCH_SECRET_PASSWORD = "drift-pass-123";

/**
 * What a command prints, whatever its exit code.
 * @param {string} command @param {string[]} args @param {{ env?: object, timeout?: number }} options
 * @returns {Promise<any>}
 */
const jsonOf = (command, args, { env, timeout }) =>
  new Promise((resolve, reject) => {
    const options = { env: { ...process.env, ...env }, timeout, maxBuffer: 1 << 26 };
    execFile(command, args, { ...options, killSignal: "SIGKILL" }, (error, printed) => {
      if (error?.killed) resolve({ message: HANGS });
      else if (printed.startsWith("{")) resolve(JSON.parse(printed));
      else reject(error ?? new Error(printed));
    });
  });

/** @param {string[]} args */
const skillwatch = (...args) =>
  jsonOf(binary, [...args, "--json", "--dir", scratch], { timeout: RUN_MS });

/** @param {http.Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/** @param {number} port @param {Condition} condition */
const proxyTo = (port, { refuses, rewrites }) =>
  http.createServer(async (request, response) => {
    if (refuses?.(request)) return void response.writeHead(500).end("Internal Server Error");
    const { method, url, headers } = request;
    delete headers["accept-encoding"];
    try {
      const sent = http.request({ host: "127.0.0.1", port, method, path: url, headers, agent: false });
      const [answer] = await once(request.pipe(sent), "response");
      let body = await buffer(answer);
      if (rewrites && /html|json|text\/xml/.test(answer.headers["content-type"] ?? "")) {
        body = Buffer.from(rewrites(body.toString()));
      }
      delete answer.headers["transfer-encoding"];
      response.writeHead(answer.statusCode, { ...answer.headers, "content-length": body.length });
      response.end(body);
    } catch {
      response.destroy();
    }
  });

/**
 * Serves the app with fresh data, as the tests change it.
 * @template T
 * @param {string} app @param {Condition} condition @param {(url: string) => Promise<T>} use
 */
async function withApp(app, condition, use) {
  const spare = http.createServer();
  const port = await listen(spare);
  await once(spare.close(), "close");
  const cwd = fs.mkdtempSync(path.join(scratch, "app-"));
  const script = path.join(here, "../apps", `${app}.sh`);
  const child = spawn(script, [condition.version ?? "new", `${port}`], { cwd, stdio: "ignore" });
  const proxy = proxyTo(port, condition);
  try {
    while (!(await fetch(`http://127.0.0.1:${port}/`).catch(() => false))) {
      if (child.exitCode != null) throw new Error(`${script} exited with ${child.exitCode}`);
      await sleep(100);
    }
    return await use(`http://127.0.0.1:${await listen(proxy)}`);
  } finally {
    proxy.close().closeAllConnections();
    child.kill();
  }
}

/** @param {any} suite @returns {any[]} */
const specsOf = (suite) => [...(suite.specs ?? []), ...(suite.suites ?? []).flatMap(specsOf)];

/** Why each test failed, or "" if it passed. @param {Test[]} tests @param {string} url */
async function runOriginals(tests, url) {
  const cli = fileURLToPath(import.meta.resolve("@playwright/test/cli"));
  const options = ["--config", here, "--reporter=json", "--output", path.join(scratch, "results")];
  const args = [cli, "test", ...options, ...tests.map(({ file, line }) => `${file}:${line}`)];
  const env = { BASE_URL: url, FORCE_COLOR: "0" };
  const specs = specsOf(await jsonOf(process.execPath, args, { env }));
  return tests.map(({ file, line }) => {
    const spec = specs.find((it) => it.file === file && it.line === line);
    if (!spec) throw new Error(`Playwright did not run ${file}:${line}`);
    return spec.ok ? "" : spec.tests[0].results[0].error.message;
  });
}

/** The same, for the skills. @param {Test[]} tests @param {string} url */
async function runSkills(tests, url) {
  const failures = [];
  for (const { skill } of tests) {
    const run = await skillwatch("run", skill, "--input", `base_url=${url}`);
    if (run.status === "error") throw new Error(`${skill}: ${run.message}`);
    failures.push(run.status === "passed" ? "" : run.message);
  }
  return failures;
}

const sum = { tests: 0, "imported whole": 0, pairs: 0, "both pass": 0, "both fail": 0 };
const faults = [];
/** @type {Record<string, Record<string, string>>} */
const table = {};
for (const app of chosen.length ? chosen : APPS) {
  /** @type {Test[]} */
  const tests = [];
  for (const name of fs.readdirSync(path.join(here, app)).sort()) {
    const file = `${app}/${name}`;
    const options = ["--name", file.split(".")[0], "--effects", "repeatable", "--partial"];
    const imported = await skillwatch("import", path.join(here, file), ...options);
    if (!imported.tests) throw new Error(`${file}: ${imported.message}`);
    for (const { line, message } of imported.problems) faults.push(`${file}:${line}: ${message}`);
    sum.tests += imported.tests.length;
    for (const test of imported.tests) if (test.whole) tests.push({ ...test, file });
  }
  sum["imported whole"] += tests.length;
  for (const [name, condition] of tests.length ? Object.entries(CONDITIONS) : []) {
    console.error(`${app}, ${name}`);
    const originals = await withApp(app, condition, (url) => runOriginals(tests, url));
    const skills = await withApp(app, condition, (url) => runSkills(tests, url));
    tests.forEach(({ file, line }, place) => {
      const failures = [originals[place], skills[place]];
      const [original, skill] = failures.map((why) => (why === HANGS ? why : why ? "fail" : "pass"));
      const row = (table[`${file}:${line}`] ??= {});
      row[name] = original === skill ? original : `${original}, SKILL: ${skill}`;
      sum.pairs++;
      if (original === skill) sum[skill === "pass" ? "both pass" : "both fail"]++;
      else faults.push(`${file}:${line}, ${name}: ${failures.join(" ").replace(/\s+/g, " ").slice(0, 300)}`);
    });
  }
}
console.table(table);
console.table(sum);
faults.forEach((fault) => console.log(fault));
process.exitCode = faults.length ? 1 : 0;
