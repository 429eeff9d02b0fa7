import { test, expect } from '@playwright/test';

test('lists the pets', async ({ page }) => {
  await page.goto('/');
  const operation = page.locator('.opblock', { hasText: 'List pets' });
  await operation.getByText('List pets').click();
  await operation.getByRole('button', { name: 'Try it out' }).click();
  await operation.getByRole('button', { name: 'Execute' }).click();
  const body = operation.locator('.live-responses-table pre').first();
  for (const name of ['Rex', 'Tom']) {
    await expect(body).toContainText(`"name": "${name}"`);
  }
});
