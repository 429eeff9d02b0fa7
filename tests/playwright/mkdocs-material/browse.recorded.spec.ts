import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('/');
  await page.locator('[id="__nav_2_label"]').click();
  await page.locator('[id="__nav_2_label"]').check();
  await page.getByRole('link', { name: 'Backups' }).click();
  await expect(page.getByRole('article')).toContainText('Stop the server before a restore.');
  await expect(page.getByRole('article')).toMatchAriaSnapshot(`
    - article:
      - heading "Backups ¶" [level=1]:
        - text: ""
        - link "¶":
          - /url: "#backups"
      - heading "Schedule ¶" [level=2]:
        - text: ""
        - link "¶":
          - /url: "#schedule"
      - paragraph: A snapshot is taken nightly.
      - heading "Restoring ¶" [level=2]:
        - text: ""
        - link "¶":
          - /url: "#restoring"
      - paragraph: Warning
      - paragraph: Stop the server before a restore.
    `);
});