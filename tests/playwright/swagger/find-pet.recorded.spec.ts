import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/');
  await expect(page.locator('h2')).toContainText('Pets 1 OAS 2.0');
  await page.getByRole('button', { name: 'GET /pets/{id} Find a pet' }).click();
  await page.getByRole('button', { name: 'Try it out' }).click();
  await page.getByRole('textbox', { name: 'id' }).click();
  await page.getByRole('textbox', { name: 'id' }).fill('2');
  await page.getByRole('button', { name: 'Execute' }).click();
  await expect(page.locator('#operations-pets-getPet')).toContainText('"name"');
  await expect(page.getByRole('cell', { name: '200' }).first()).toBeVisible();
});