// Keeps a desktop-sized and a phone-sized page open in the Chromium of SKILLWATCH_CHROME. Each line
// that comes in is JSON: the body of a function of `page`, and the screen to run it on. Each line
// that goes out has its `value`, or its `error`. With PICTURES, each audit leaves one in that folder.
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const SCREENS = [
  { viewport: { width: 1280, height: 720 } },
  { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true, colorScheme: /** @type {const} */ ("dark") },
];

/** What is wrong with the page as it stands. @param {Page} page @param {string} name */
async function audit(page, name) {
  const width = page.viewportSize()?.width ?? 0;
  if (process.env.PICTURES) await page.screenshot({ path: `${process.env.PICTURES}/${name}-${width}.png`, fullPage: true });
  await page.evaluate(axe.source);
  const { violations } = /** @type {import("axe-core").AxeResults} */ (await page.evaluate("axe.run()"));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const faults = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  return (await page.evaluate(() => document.documentElement.scrollWidth)) > width ? [...faults, "it scrolls sideways"] : faults;
}

const browser = await chromium.launch({ executablePath: process.env.SKILLWATCH_CHROME });
/** @type {string[]} */
const errors = [];
const pages = await Promise.all(SCREENS.map((screen) => browser.newPage({ ...screen, reducedMotion: "reduce" })));
for (const page of pages) {
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && errors.push(line.text()));
}
for await (const line of createInterface({ input: process.stdin })) {
  const { screen, script } = JSON.parse(line);
  try {
    const value = await new Function("page", "audit", `return (async () => { ${script} })()`)(pages[screen], audit);
    console.log(JSON.stringify({ value, error: errors.pop() }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error}\n${await pages[screen].innerText("body")}` }));
  }
}
await browser.close();
