import { test, expect } from '@playwright/test';

test('shows the limits', async ({ page }) => {
  await page.goto('/limits/');
  await expect(page).toHaveTitle('Limits - Acme Handbook');
  const team = page.getByRole('row').filter({ has: page.getByRole('cell', { name: 'Team' }) });
  await expect(team.getByRole('cell').last()).toHaveText('50');
});

test('finds a page', async ({ page }) => {
  await page.goto('/');
  const search = page.getByPlaceholder('Search');
  await search.click();
  await search.pressSequentially('snapshot', { delay: 100 });
  await expect(page.locator('.md-search-result__link').first()).toContainText('Backups');
});
