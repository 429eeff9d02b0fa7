import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/');
  await page.getByRole('textbox', { name: 'Search' }).click();
  await page.getByRole('textbox', { name: 'Search' }).fill('quota');
  await page.getByRole('link').filter({ hasText: 'Limits' }).click();
  await expect(page.getByRole('heading', { name: 'Limits ¶' })).toBeVisible();
});