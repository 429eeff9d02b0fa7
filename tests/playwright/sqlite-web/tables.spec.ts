import { test, expect } from '@playwright/test';

const table = 'products';

test.beforeEach(async ({ page }) => {
  await page.goto('/');
  await page.fill('input[name=password]', process.env.PASSWORD!);
  await page.click('button:has-text("Login")');
});

test('lists the rows', async ({ page }) => {
  await page.goto(`/${table}/content/`);
  const rows = page.locator('#content tbody tr');
  await expect(rows).toHaveCount(6);
  await expect(rows.nth(1)).toContainText('Camp Stove');
  await expect.soft(rows.filter({ hasText: 'kitchen' })).toHaveCount(3);
  await expect(page.getByText('Traceback')).not.toBeVisible();
});

test('exports a query', async ({ page }) => {
  await page.goto(`/${table}/query/`);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /export json/i }).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/\.json$/);
});
