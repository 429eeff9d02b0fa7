//! `import` of Playwright tests. `tests/playwright` runs them beside their originals.

use serde_json::Value;

use crate::models::inn::Inn;
use crate::replay::stage::{Stage, addressed};
use crate::support::Workspace;

const SHOP: &str = r#"<title>Corner shop</title><label>Password <input type=password></label>
<ul><li>Green tea <button>Add to cart</button><li>Plum jam <button>Add to cart</button></ul>
<label><input type=checkbox> Gift wrap</label><p role=status></p><p id=error hidden>Sold out</p>
<iframe id=note srcdoc="<input placeholder='Your note'>"></iframe><a href=/terms target=_blank>Terms</a>
<script>onclick = ({ target }) => {
  if (!target.matches('button')) return;
  document.querySelector('p').textContent = target.previousSibling.data + 'added';
  error.hidden = !location.search.includes('broken');
}</script>"#;
const SPEC: &str = r#"import { test, expect, type Page } from '@playwright/test';
const ITEM: string = 'jam';

test.beforeEach(async ({ page }) => {
  await page.goto('/?ok');
  await page.getByLabel('password').fill(process.env.SHOP_PASSWORD!);
});

test('adds to the cart', async ({ page }) => {
  const rows = page.getByRole('listitem');
  await test.step('add', async () => {
    await rows.filter({ hasText: ITEM }).getByRole('button', { name: 'add' }).click();
    await page.getByText('Gift').check();
  });
  await page.frameLocator('#note').getByPlaceholder('note').fill(`For ${ITEM}`);
  await expect(rows).toHaveCount(2);
  await expect(rows.last()).toContainText(/plum/i);
  await expect(page.getByRole('status')).toHaveText(`Plum ${ITEM} added`);
  await expect(page.getByRole('checkbox')).toBeChecked();
  await expect(page.locator('#error')).not.toBeVisible();
  await expect(page).not.toHaveTitle(/Error/);
});

test('shows the terms', async ({ page }) => {
  const popupPromise = page.waitForEvent('popup');
  await page.getByRole('link').first().click({ modifiers: ['Shift'] });
  const popup = await popupPromise;
  await expect(popup.getByRole('heading')).toHaveText('Terms');
});
"#;

async fn import(workspace: &Workspace, source: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    let file = workspace.write("e2e/shop.spec.ts", source).path("e2e/shop.spec.ts");
    let command = ["import", file.to_str().unwrap(), "--name", "shop", "--effects", "repeatable"];
    workspace.json(&[&command, flags].concat()).await
}

#[tokio::test]
async fn tests_become_skills_that_fail_when_an_assertion_would() {
    let stage = Stage::pages(&[("/", SHOP), ("/terms", "<h1>Terms</h1>")]).await;
    let stage = stage.env("SKILLWATCH_SECRET_SHOP_PASSWORD", "Kanarie7-Vogel");
    let config = "export default defineConfig({ use: { baseURL: '$URL' } });";
    stage.workspace.write("playwright.config.ts", addressed(config, stage.port));
    let as_saved = format!("\u{feff}{}", SPEC.replace('\n', "\r\n"));
    let imported = import(&stage.workspace, as_saved, &[]).await;
    assert_eq!(imported["status"], "ok", "{imported:#}");
    let file = |name: &str| stage.workspace.read(&format!("skills/shop/adds-to-the-cart/{name}"));
    let files = file("contract.yaml") + &file("steps.yaml");
    insta::assert_snapshot!(files.replace(&stage.url, "URL"));
    let passed = stage.cli(&["shop/adds-to-the-cart"]).await;
    assert!(!passed.passed().to_string().contains("Kanarie"));
    stage.cli(&["shop/shows-the-terms"]).await.passed();

    let broken = file("steps.yaml").replace("?ok", "?broken");
    stage.write("skills/shop/adds-to-the-cart/steps.yaml", &broken);
    stage.impatient().cli(&["shop/adds-to-the-cart"]).await.failed("wrong_result");
}

#[tokio::test]
async fn assertions_and_actions_keep_playwrights_meaning() {
    let page = "<title>Lists</title><ul aria-label=Todo><li>Milk</ul><ul aria-label=Done><li>Eggs</ul>
        <div id=empty></div><p hidden id=note>Later</p><p style=opacity:0>Error</p><input>
        <select multiple onchange='document.title = selectedOptions.length'><option value=a>Ash<option>Birch<option>Cedar</select>
        <a href=/ target=_blank>Open</a>";
    let snapshot = |list| {
        format!(
            "expect(at('body')).toMatchAriaSnapshot(`\n  - list \"{list}\":\n    - listitem: Eggs`)"
        )
    };
    let popup = |name| {
        format!("Promise.all([page.waitForEvent('popup'), page.getByText('{name}').click()])")
    };
    let passing = [
        &snapshot("Done"),
        "expect(at('#empty')).toBeEmpty()",
        "expect(at('#note')).toHaveText('Later')",
        "expect(at('#note')).toBeAttached()",
        "expect(at('#empty')).not.toHaveClass(/active/)",
        "at('input').fill('ab'); await at('input').pressSequentially('c')",
        "expect(at('input')).toHaveValue('abc')",
        "at('select').selectOption(['a', 'Cedar']); await expect(page).toHaveTitle('2')",
        "page.waitForURL('**/{a,}')",
    ];
    let failing = [
        &snapshot("Todo"),
        "expect(page.getByText('Error')).toBeHidden()",
        "expect(at('#note')).toBeEmpty()",
        "at('#missing').textContent()",
        &format!("{}; await {}", popup("Open"), popup("Milk")),
    ];
    let stage = Stage::page(page).await.impatient();
    let bodies = [passing.join("; await ")].into_iter().chain(failing.map(str::to_owned));
    let test = |(number, body)| {
        format!(
            "test('t{number}', async ({{ page }}) => {{ const at = (css) => page.locator(css);
        await page.goto('/'); await {body}; await expect(page).toHaveURL(/./); }});\n"
        )
    };
    let source: String = bodies.enumerate().map(test).collect();
    let imported = import(&stage.workspace, source, &["--base-url", &stage.url]).await;
    assert_eq!(imported["status"], "ok", "{imported:#}");
    stage.cli(&["shop/t0"]).await.passed();
    for number in 1..=failing.len() {
        stage.cli(&[&format!("shop/t{number}")]).await.did_not_pass();
    }
}

#[tokio::test]
async fn heal_moves_an_assertion_only_with_approval() {
    let inn = Inn::open().await;
    let source = "test('a', async ({ page }) => {
      await page.goto('/');
      await expect(page.locator('.success')).toBeVisible();
    });";
    let workspace = Workspace::new();
    workspace.write("skillwatch.yaml", "limits: { step: 1s }");
    import(&workspace, source, &["--base-url", &inn.site.url]).await;
    inn.show("/", "<p id=news class=success>Your changes were saved</p>");
    assert_eq!(workspace.json(&["run", "shop"]).await["status"], "passed");
    inn.show("/", "<p id=news class=danger>Your changes were not saved</p>");
    let healed = workspace.json(&["heal", "shop"]).await;
    assert_ne!(healed["status"], "healed");
    assert!(healed["suggestion"].to_string().contains("May it check"), "{healed:#}");
}

#[tokio::test]
async fn what_cannot_be_carried_over_is_named_with_its_line() {
    let source = "test('a', async ({ page }) => {
      await page.goto('https://shop.example/');
      await page.route('**/api', (route) => route.abort());
      await page.getByLabel('Password').fill('Kanarie7-Vogel');
      if (await page.getByText('Tour').isEnabled()) await page.keyboard.press('Escape');
      await expect(page).toHaveScreenshot();
      await page.getByText('Later').click().catch(() => {});
      await page.getByText('Next').click().catch((error) => { throw error; });
      await expect(page).toHaveTitle('Shop');
    });";
    let workspace = Workspace::new();
    let refused = import(&workspace, source, &[]).await;
    let lines = refused["problems"].as_array().unwrap().iter().map(|it| it["line"].as_u64());
    assert_eq!(lines.flatten().collect::<Vec<_>>(), [3, 5, 6, 8], "{refused:#}");
    assert!(!workspace.path("skills/shop").exists());

    assert_eq!(import(&workspace, source, &["--partial"]).await["status"], "partial");
    let files = ["steps.yaml", "contract.yaml", "SKILL.md"];
    let written = files.map(|it| workspace.read(&format!("skills/shop/{it}"))).concat();
    assert!(written.contains("{{ password }}") && !written.contains("Kanarie"), "{written}");
}

#[tokio::test]
async fn what_may_be_secret_stays_out_unless_it_is_kept() {
    let source = "const USER = process.env.SHOP_USER ?? 'Kanarie';
    test('a', async ({ page }) => {
      await page.goto('https://shop.example/?token=Kanarie-Link');
      await page.getByTestId('password').getByRole('textbox').fill('Kanarie7-Vogel');
      await expect(page.locator('form')).toContainText('Kanarie7-Vogel');
      await page.getByLabel('User').fill(USER);
      await page.getByLabel('API key').fill('Kanarie');
      await page.locator('#a').fill('sk_Kanarie4f9x7a2b81');
      await page.locator('#b').fill('4242 4242 4242 4242');
      await page.locator('#c').fill('Flat 12b, 4 Mill Lane');
      await expect(page).toHaveTitle('Shop');
    });";
    let workspace = Workspace::new();
    let imported = import(&workspace, source, &[]).await;
    assert_eq!(
        imported["secrets"].to_string(),
        r#"["password","secret","secret_2","secret_3","secret_4","shop_user"]"#
    );
    assert!(imported["notes"][0]["message"].as_str().unwrap().contains("--keep shop_user"));
    let steps = workspace.read("skills/shop/steps.yaml");
    let files = workspace.read("skills/shop/contract.yaml") + &steps;
    assert!(steps.contains("Mill Lane") && !files.contains("Kanarie"), "{files}");

    let workspace = Workspace::new();
    import(&workspace, source, &["--keep", "shop_user"]).await;
    assert!(workspace.read("skills/shop/contract.yaml").contains("default: Kanarie"));
}

#[tokio::test]
async fn file_that_is_no_test_too_large_or_too_deep_is_refused() {
    let cases = [
        ("export const add = (a, b) => a + b;".to_owned(), "no Playwright test"),
        ("test('a', async ({ page }) => { await page.goto(".into(), "shop.spec.ts"),
        ("// filler\n".repeat(50_000), "256 KB"),
        (format!("const a = {}1{};", "[(".repeat(40_000), ")]".repeat(40_000)), "nested"),
        (format!("const a = {}1;", "!".repeat(200_000)), "nested"),
        (format!("const a = b{};", ".c".repeat(100_000)), "nested"),
    ];
    for (source, cause) in cases {
        let refused = import(&Workspace::new(), source, &[]).await;
        assert!(
            refused["status"] == "invalid" && refused.to_string().contains(cause),
            "{refused:#}"
        );
    }
}
