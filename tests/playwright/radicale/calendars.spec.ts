import { test, expect } from '@playwright/test';

const user = { name: 'admin', password: process.env.PASSWORD! };

test.beforeEach(async ({ page }) => {
  await page.goto('/.web/');
  await page.getByPlaceholder('Username').fill(user.name);
});

test('lists the calendars', async ({ page }) => {
  await page.getByPlaceholder('Password').fill(user.password);
  await page.keyboard.press('Enter');
  const calendars = page.locator('article:visible');
  await expect(calendars.filter({ hasText: 'Family events' })).toBeVisible();
  await expect(page.getByPlaceholder('Password')).toBeHidden();
});

test('asks for a user name', async ({ page }) => {
  await page.getByPlaceholder('Username').clear();
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(page.locator('#loginscene [data-name=error]')).toHaveText(/username is empty/i);
});
