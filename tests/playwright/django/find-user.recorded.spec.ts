import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/admin/login/?next=/admin/');
  await page.getByRole('textbox', { name: 'Username:' }).click();
  await page.getByRole('textbox', { name: 'Username:' }).fill('admin');
  await page.getByRole('textbox', { name: 'Password:' }).click();
  await page.getByRole('textbox', { name: 'Password:' }).fill('drift-pass-123');
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.goto('/admin/');
  await page.getByRole('link', { name: 'Users' }).click();
  await page.getByRole('textbox', { name: 'Search' }).click();
  await page.getByRole('textbox', { name: 'Search' }).fill('dave');
  await page.getByRole('textbox', { name: 'Search' }).press('Enter');
  await expect(page.getByRole('paragraph')).toContainText('1 user');
  await page.getByRole('link', { name: 'dave' }).click();
  await expect(page.getByRole('textbox', { name: 'Email address:' })).toHaveValue('dave@example.test');
  await expect(page.getByRole('checkbox', { name: 'Staff status' })).toBeChecked();
  await expect(page.getByRole('checkbox', { name: 'Superuser status' })).not.toBeChecked();
  await expect(page.getByRole('heading', { name: 'dave' })).toBeVisible();
});