import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/admin/login/?next=/admin/');
  await page.getByRole('textbox', { name: 'Username:' }).click();
  await page.getByRole('textbox', { name: 'Username:' }).fill('admin');
  await page.getByRole('textbox', { name: 'Password:' }).click();
  await page.getByRole('textbox', { name: 'Password:' }).fill('drift-pass-123');
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.goto('/admin/');
  await page.getByRole('link', { name: 'Add', description: 'Groups' }).click();
  await page.getByRole('textbox', { name: 'Name:' }).click();
  await page.getByRole('textbox', { name: 'Name:' }).fill('Auditors');
  await expect(page.getByRole('textbox', { name: 'Name:' })).toHaveValue('Auditors');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.locator('#content-start')).toContainText('The group “Auditors” was added successfully.');
  await expect(page.locator('#result_list')).toMatchAriaSnapshot(`
    - rowheader "Editors":
      - link "Editors":
        - /url: /admin/auth/group/1/change/
    `);
});