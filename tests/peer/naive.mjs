// The baseline of the healing benchmark: when a target fails, take the most similar element and
// carry on. Prints its URL, then runs each job posted there in a fresh context of one browser.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { describe, likeness, mostSimilar } from "./similar.mjs";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("playwright-core").Locator} Locator
 * @typedef {import("./similar.mjs").Traits} Traits
 * @typedef {Record<string, any>} Target A step's argument, as in steps.yaml.
 * @typedef {{ output?: string, page?: string, contains?: string, lacks?: string, equals?: unknown,
 *   matches?: string }} Check
 *
 * @typedef {object} Job
 * @property {Record<string, any>[]} steps
 * @property {Check[]} expect
 * @property {Record<string, string>} inputs
 * @property {number} patience_ms How long a target may take to appear.
 * @property {Record<string, Traits>} [memory] From a green run. Without it, the run learns.
 *
 * @typedef {object} Run
 * @property {Page} page
 * @property {Job} job
 * @property {Record<string, Traits>} learned
 * @property {Record<string, any>} outputs
 */

const ACTION_MS = 3000;

/** Fills in `{{ name }}`, the only template syntax that the benchmark's skills use.
 * @template T @param {T} value @param {Record<string, string>} names @returns {T} */
function render(value, names) {
  const escaped = (/** @type {string} */ name) => JSON.stringify(names[name]).slice(1, -1);
  return JSON.parse(JSON.stringify(value).replace(/\{\{ (\w+) \}\}/g, (_, name) => escaped(name)));
}

/** @param {string | { matches: string }} text */
function whole(text) {
  if (typeof text !== "string") return new RegExp(text.matches);
  return new RegExp(`^\\s*${text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&")}\\s*$`, "i");
}

/** @param {Page | Locator} root @param {Target} target @returns {Locator} */
function locate(root, target) {
  const scope = target.within ? locate(root, target.within) : root;
  let found;
  if (target.role) found = scope.getByRole(target.role, { name: target.name && whole(target.name) });
  else if (target.label) found = scope.getByLabel(whole(target.label));
  else if (target.text) found = scope.getByText(whole(target.text));
  else if (target.placeholder) found = scope.getByPlaceholder(whole(target.placeholder));
  else found = scope.locator(target.css);
  found = found.filter({ visible: true, hasText: target.has_text });
  return target.nth ? found.nth(target.nth - 1) : found;
}

/** The step's own target while it works, and otherwise the most similar element.
 * @param {Run} run @param {string} key @param {Target} target @param {Locator} [row] */
async function find(run, key, target, row) {
  const { page, job } = run;
  const own = locate(row ?? page, target);
  if (!row) await own.first().waitFor({ timeout: job.patience_ms }).catch(() => {});
  const count = await own.count();
  if (count === 1 || (count > 1 && target.all)) {
    if (!job.memory) run.learned[key] ??= (await own.first().evaluate(describe))[0];
    return own;
  }
  const traits = job.memory?.[key];
  if (!traits) throw new Error(`${count} matches`);
  const similar = await mostSimilar(traits, row ? [row] : page.frames().map((f) => f.locator("body")));
  return target.all ? similar.locator("xpath=../*") : similar;
}

/** @param {Run} run @param {string} key @param {Target} target */
async function read(run, key, target) {
  const values = [];
  for (const match of await (await find(run, key, target)).all()) {
    /** @type {Record<string, string>} */
    const record = {};
    for (const [name, field] of Object.entries(target.fields ?? {})) {
      record[name] = await textOf(await find(run, `${key}.${name}`, field, match));
    }
    values.push(target.fields ? record : await textOf(match));
  }
  run.outputs[target.into] = target.all ? values : values[0];
}

/** @param {Locator} element */
function textOf(element) {
  return element.evaluate((node) => {
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) return node.value;
    return (node instanceof HTMLElement ? node.innerText : node.textContent) ?? "";
  });
}

/** An option that is gone is a failed target too. @param {Locator} select @param {string} value */
async function choose(select, value) {
  const options = await select.locator("option").allTextContents();
  options.sort((a, b) => likeness(b, value) - likeness(a, value));
  await select.selectOption({ label: options[0] });
}

/** @param {Run} run @param {string} key @param {string} verb @param {any} target */
async function perform(run, key, verb, target) {
  const { page } = run;
  if (verb === "open") return page.goto(target, { timeout: 30_000 });
  if (verb === "press") return page.keyboard.press(target);
  if (verb === "read") return read(run, key, target);
  if (target.state === "hidden") return locate(page, target).waitFor({ state: "hidden" });
  const element = await find(run, key, target);
  switch (verb) {
    case "click":
      return element.click({ clickCount: target.count });
    case "hover":
      return element.hover();
    case "check":
      return element.check();
    case "fill":
      return target.typed ? element.pressSequentially(target.value) : element.fill(target.value);
    case "select":
      return choose(element, target.value);
    case "wait":
      return;
    default:
      throw new Error(`the baseline has no ${verb} step`);
  }
}

/** @param {Run} run @param {Check} check */
async function holds({ page, outputs }, { output, page: part, contains, lacks, equals, matches }) {
  const [name, field] = output?.split(".") ?? [];
  const subject = output ? outputs[name] : part === "url" ? page.url() : await page.innerText("body");
  const items = [subject].flat().map((item) => String(field ? item[field] : item).trim());
  if (contains !== undefined) return items.some((item) => item.includes(contains));
  if (lacks !== undefined) return items.every((item) => !item.includes(lacks));
  if (matches !== undefined) return items.some((item) => new RegExp(matches).test(item));
  return items.join() === String(equals);
}

/** @param {Job} job */
async function attempt(job) {
  const context = await browser.newContext();
  context.setDefaultTimeout(Math.max(ACTION_MS, job.patience_ms));
  /** @type {Run} */
  const run = { page: await context.newPage(), job, learned: {}, outputs: {} };
  const names = { ...job.inputs, unique: Math.random().toString(36).slice(2, 10) };
  let place = "";
  try {
    for (const [index, step] of render(job.steps, names).entries()) {
      place = `step ${index + 1}`;
      const [verb, target] = Object.entries(step)[0];
      await perform(run, String(index), verb, target);
      await run.page.waitForLoadState();
    }
    place = "contract";
    for (const check of render(job.expect, names)) {
      const deadline = Date.now() + (check.page ? job.patience_ms : 0);
      while (!(await holds(run, check))) {
        if (Date.now() >= deadline) throw new Error(JSON.stringify(check));
        await run.page.waitForTimeout(100);
      }
    }
    return { passed: true, memory: run.learned };
  } catch (error) {
    return { passed: false, reason: `${place}: ${String(error).split("\n")[0]}` };
  } finally {
    await context.close();
  }
}

const browser = await chromium.launch({ executablePath: process.argv[2] });
const server = createServer(async (request, response) => {
  response.end(JSON.stringify(await attempt(/** @type {Job} */ (await json(request)))));
});
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}`);
});
// The benchmark holds the other end, so the browser cannot outlive it.
process.stdin.resume().on("end", () => browser.close().finally(() => process.exit()));
