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

  // tests/peer/busy
  async busy(page, url) {
    await page.goto(`${url}/`, { waitUntil: "domcontentloaded" });
    assert.equal((await page.locator("#offers li").allInnerTexts()).length, 3);
    await page.getByLabel("City").fill("Oslo");
    await page.getByRole("button", { name: "Get a quote" }).click();
    assert.equal(await page.locator("#price").innerText(), "$42");
    assert.match(await page.locator("body").innerText(), /Quote for Oslo/);
  },

  // The rest are in tests/apps/skills.
  async "nodered/filter-palette"(page, url) {
    await page.goto(`${url}/`, { waitUntil: "domcontentloaded" });
    await page.getByText("tick", { exact: true }).waitFor();
    await page.locator("#palette-search input").pressSequentially("mqtt");
    await page.locator("#palette_node_inject").waitFor({ state: "hidden" });
    assert.match((await page.locator(".palette_node .palette_label:visible").allInnerTexts()).join(), /mqtt/);
  },

  async "radicale/log-out"(page, url) {
    await page.goto(`${url}/.web/`);
    await page.getByPlaceholder("Username").fill("admin");
    await page.getByPlaceholder("Password").fill("drift-pass-123");
    await page.getByRole("button", { name: "Next" }).click();
    const titles = page.locator("article [data-name=title]:visible");
    await titles.first().waitFor();
    assert.match((await titles.allInnerTexts()).join(), /Work/);
    await page.getByRole("link", { name: "Logout [admin]" }).click();
    await page.getByPlaceholder("Username").waitFor();
    assert.doesNotMatch(await page.locator("body").innerText(), /Family/);
  },

  async "sqlite-web/run-query"(page, url) {
    await page.goto(`${url}/`, { waitUntil: "domcontentloaded" });
    await page.getByLabel("Password").fill("drift-pass-123");
    await page.getByRole("button", { name: "Login" }).click();
    await page.getByRole("link", { name: "products", exact: true }).click();
    await page.locator("#content").getByRole("link", { name: "Query" }).click();
    await page.locator("textarea[name=sql]").fill("SELECT sum(price) FROM products WHERE department = 'Kitchen'");
    await page.getByRole("button", { name: "Execute" }).click();
    assert.equal(await page.locator("table tbody td").innerText(), "95");
  },

  async "swagger/find-pet"(page, url) {
    await page.goto(`${url}/`, { waitUntil: "domcontentloaded" });
    await page.getByRole("link", { name: "List Operations" }).click();
    await page.getByText("Find a pet", { exact: true }).click();
    await page.locator("#pets_getPet input[name=id]").fill("2");
    await page.getByRole("button", { name: "Try it out!" }).click();
    await page.locator("#pets_getPet .response_body pre").waitFor();
    assert.match(await page.locator("#pets_getPet .response_body").innerText(), /Tom/);
    assert.match(await page.locator("#pets_getPet .response_code").innerText(), /200/);
  },

  async "verdaccio/install-command"(page, url) {
    await page.goto(`${url}/`, { waitUntil: "domcontentloaded" });
    await page.getByRole("link", { name: "date-helpers", exact: true }).click();
    assert.match(await page.getByTestId("installListItem-npm").innerText(), /npm install date-helpers/);
  },

  async "wagtail/search-pages"(page, url) {
    await page.goto(`${url}/admin/`, { waitUntil: "domcontentloaded" });
    await page.getByPlaceholder("Enter your username").fill("admin");
    await page.getByPlaceholder("Enter password").fill("drift-pass-123");
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByRole("textbox", { name: "Search" }).fill("Shipping");
    await page.keyboard.press("Enter");
    await page.waitForURL(/q=Shipping/, { waitUntil: "domcontentloaded" });
    assert.match((await page.locator(".listing .title-wrapper a").allInnerTexts()).join(), /Shipping/);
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
