import { test, expect, type Page } from '@playwright/test';

const STAFF = ['admin', 'alice', 'dave', 'grace'];

async function logIn(page: Page, user = 'admin') {
  await page.goto('/admin/');
  await page.getByLabel('Username').fill(user);
  await page.getByLabel('Password').fill(process.env.PASSWORD!);
  await page.getByRole('button', { name: 'log in' }).click();
  await expect(page).toHaveTitle(/Site administration/);
}

test.describe('users', () => {
  test.beforeEach(async ({ page }) => {
    await logIn(page);
    await page.goto('/admin/auth/user/');
  });

  test('filters by staff status', async ({ page }) => {
    await page.locator('#changelist-filter').getByRole('link', { name: 'Yes' }).first().click();
    await expect(page).toHaveURL(/is_staff__exact=1/);
    await expect(page.locator('#result_list tbody th')).toHaveText(STAFF);
  });

  test('adds a group from a popup', async ({ page }) => {
    const group = `Team ${Date.now()}`;
    await test.step('open a user', async () => {
      const row = page.getByRole('row').filter({ hasText: 'bob@example.test' });
      await row.getByRole('link').click();
    });
    const opening = page.waitForEvent('popup');
    await page.locator('#add_id_groups').click();
    const popup = await opening;
    await popup.getByLabel('Name').fill(group);
    await popup.getByRole('button', { name: 'Save' }).click();
    await expect(page.locator('#id_groups_to')).toContainText(group);
  });
});
