// The flows of `make bench` on Playwright: one warm browser, and a fresh context for each run.
// usage: SKILLWATCH_CHROME=PATH node speed.mjs FLOW URL RUNS
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

/** @type {Record<string, (page: import("playwright-core").Page, url: string) => Promise<void>>} */
const FLOWS = {
  // skills/shop/add-to-cart
  async "shop/add-to-cart"(page, url) {
    await page.goto(`${url}/`, { waitUntil: "domcontentloaded" });
    await page.getByLabel("Search", { exact: true }).fill("Trail Mug");
    await page.locator("#search-go").click();
    const row = page.getByRole("row").filter({ hasText: "Trail Mug" });
    await row.getByRole("button", { name: "Add", exact: true }).click();
    await page.getByRole("link", { name: "View cart" }).click();
    // The total comes first, as a list is read without waiting.
    assert.match(await page.locator("#total").innerText(), /[1-9]/);
    assert.match((await page.locator("#cart li").allInnerTexts()).join(), /Trail Mug/);
    assert.doesNotMatch(await page.locator("body").innerText(), /Your cart is empty/);
  },

  // tests/peer/django
  async django(page, url) {
    await page.goto(`${url}/admin/`, { waitUntil: "domcontentloaded" });
    await page.getByLabel("Username:").fill("admin");
    await page.getByLabel("Password:").fill("drift-pass-123");
    await page.getByRole("button", { name: "Log in" }).click();
    await page.getByRole("link", { name: "Users", exact: true }).click();
    await page.locator("#searchbar").fill("alice");
    await page.keyboard.press("Enter");
    await page.waitForURL(/q=alice/, { waitUntil: "domcontentloaded" });
    await page.getByRole("link", { name: "alice", exact: true }).click();
    assert.equal(await page.getByLabel("Email address:").inputValue(), "alice@example.test");
  },
};

const [flow, url, runs] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.SKILLWATCH_CHROME });
for (let run = 0; run < Number(runs); run++) {
  const context = await browser.newContext();
  await FLOWS[flow](await context.newPage(), url);
  await context.close();
  console.error("replayed");
}
await browser.close();
