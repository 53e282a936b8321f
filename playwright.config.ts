import { defineConfig } from "@playwright/test";

// `cargo xtask` builds the site, finds the browser and picks the project.
export default defineConfig({
  testDir: "tests",
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROME, args: ["--disable-gpu", "--disable-quic"] },
  },
  projects: [
    { name: "page", testMatch: "*.spec.ts" },
    { name: "firefox", testMatch: "journeys/firefox.ts" },
    { name: "trunk", testMatch: "journeys/trunk.ts", timeout: 600_000 },
    { name: "bench", testMatch: "tools/bench.ts", timeout: 600_000 },
    { name: "shots", testMatch: "tools/shots.ts", timeout: 600_000 },
  ],
});
