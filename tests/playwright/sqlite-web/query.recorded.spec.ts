import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/login/');
  await page.getByRole('textbox', { name: 'Password' }).click();
  await page.getByRole('textbox', { name: 'Password' }).fill('drift-pass-123');
  await page.getByRole('button', { name: 'Login' }).click();
  await page.getByRole('link', { name: 'products' }).click();
  await page.locator('#content').getByRole('link', { name: 'Query' }).click();
  await page.getByText('SELECT * FROM "products"').click();
  await page.getByText('SELECT * FROM "products"').press('ControlOrMeta+a');
  await page.getByText('SELECT * FROM "products"').fill('SELECT name, price FROM products WHERE department = \'Kitchen\'');
  await page.getByRole('button', { name: 'Execute' }).click();
  await expect(page.getByRole('cell', { name: 'Camp Stove' })).toBeVisible();
  await expect(page.locator('tbody')).toMatchAriaSnapshot(`
    - cell "Edit Delete":
      - link "Edit":
        - /url: /products/update//
      - link "Delete":
        - /url: /products/delete//
    `);
  const downloadPromise = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export CSV' }).click();
  const download = await downloadPromise;
});