import { defineConfig } from "@playwright/test";

// compare.mjs gives the skills the same limit.
export const WAIT_MS = 4000;

export default defineConfig({
  workers: 1,
  expect: { timeout: WAIT_MS },
  use: {
    baseURL: process.env.BASE_URL ?? "http://127.0.0.1:8000",
    actionTimeout: WAIT_MS,
    navigationTimeout: WAIT_MS,
    launchOptions: { executablePath: process.env.SKILLWATCH_CHROME },
  },
});
