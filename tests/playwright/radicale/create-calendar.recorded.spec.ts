import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/.web/');
  await page.getByRole('textbox', { name: 'Username' }).click();
  await page.getByRole('textbox', { name: 'Username' }).fill('admin');
  await page.getByRole('textbox', { name: 'Password' }).click();
  await page.getByRole('textbox', { name: 'Password' }).fill('drift-pass-123');
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(page.getByRole('heading', { name: 'Work' })).toBeVisible();
  await page.getByRole('link', { name: '➕' }).click();
  await page.getByRole('combobox').selectOption('CALENDAR');
  await page.getByRole('textbox').nth(1).click();
  await page.getByRole('textbox').nth(1).fill('Holidays');
  await page.getByRole('button', { name: 'Create' }).click();
  await expect(page.locator('#collectionsscene')).toContainText('Holidays');
});