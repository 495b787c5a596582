export default {
  testDir: "e2e",
  workers: 1,
  expect: { timeout: 1000 },
  use: { actionTimeout: 1000, launchOptions: { executablePath: process.env.CHROMIUM } },
};
