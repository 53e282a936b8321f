import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { button, chart, enter, field, openFile, scrub, settled, slider, TPS, tps } from "./support/playground";
import { expect, expectNoSidewaysScroll, IS_RELEASE, saved, test, visit } from "./support/test";

const MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>";

test("hostile names and titles stay text in every view", async ({ page }) => {
  const [node, workload, feed] = [`</svg>${MARKUP}`, `"><b>x</b>`, "__proto__"].map((name) => JSON.stringify(name));
  await visit(page);
  await openFile(
    page,
    `format = 1
    title = ${JSON.stringify(MARKUP)}
    description = "javascript:alert(3) ${"w".repeat(400)}"
    duration = "1min"
    node.${node} = {}
    node.sub.settings.track_commit_timestamp = true
    workload.${workload} = { node = ${node}, clients = 15 }
    subscription.${feed} = { from = ${node}, to = "sub", workloads = [${workload}], retain_dead_tuples = true }
    event = [{ at = "5s", hold_snapshot = { node = ${node}, for = "9s" } }]`,
  );
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(MARKUP);
  await scrub(page, 1);
  await button(page, `Server </svg>${MARKUP}`).press("Enter");
  await button(chart(page, TPS), "Show as a table").click();
  await expect(chart(page, TPS).getByRole("columnheader").nth(1)).toHaveText(`</svg>${MARKUP}`);
  for (const view of ["playground", "planner", "servers/export"]) {
    await visit(page, view);
    await settled(page);
    await expect(page.locator("#app").locator("img, script, b:text-is('x')")).toHaveCount(0);
    await expectNoSidewaysScroll(page);
  }
});

test("the policy refuses inline script and style", async ({ page, complaints }) => {
  await visit(page);
  const effects = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    document.body.setAttribute("style", "display: none");
    return [document.title === "ran", getComputedStyle(document.body).display === "none"];
  });
  expect(effects).toEqual([false, false]);
  await expect(page.locator("meta[http-equiv]")).toHaveAttribute("content", /^default-src 'none';.* connect-src 'self';/);
  await expect.poll(() => complaints.filter((text) => text.includes("Content Security Policy"))).toHaveLength(2);
  complaints.length = 0;
});

test("after a trap the page says so and offers the scenario back", async ({ page, complaints }) => {
  await visit(page, "playground?preset=collapse&t=60");
  await enter(field(page, "Split"), "7");
  // A wasm function that is `unreachable`, where the page reads the clock.
  await page.evaluate(() => {
    const bytes = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0, 10, 5, 1, 3, 0, 0, 11];
    const { f: trap } = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(bytes))).exports;
    performance.now = () => {
      Reflect.deleteProperty(performance, "now");
      return (trap as () => number)();
    };
    document.querySelector("[aria-label=Split]")?.dispatchEvent(new Event("input", { bubbles: true }));
  });
  const dialog = page.getByRole("dialog", { name: "pghorizon has stopped" });
  await expect(field(dialog, "Your scenario")).toHaveValue(/split = 7/);
  expect((await saved(button(dialog, "Save the scenario"))).toString()).toContain("split = 7");

  await button(dialog, "Start again").click();
  await expect(field(page, "Split")).toHaveValue("1");
  await button(page, "Undo").click();
  await expect(field(page, "Split")).toHaveValue("7");
  complaints.length = 0;
});

test("a long run shows its progress and yields to the next edit", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const before = await tps(page, "sub");
  await openFile(page, readFileSync("tests/fixtures/long.toml"));
  await expect(page.getByRole("progressbar", { name: "Running" })).toBeVisible();
  await button(page, "Undo").click();
  await expect(page.getByRole("progressbar", { name: "Running" })).toHaveCount(0);
  await scrub(page, 1);
  expect(await tps(page, "sub")).toBe(before);
});

test("a view that cannot be fetched says so, and can be tried again", async ({ page, complaints }) => {
  test.skip(!IS_RELEASE, "only a release is cut into files");
  await visit(page);
  await enter(field(page, "Split"), "7");
  await page.route("**/*teaching*.wasm", (route) => route.abort());
  await page.getByRole("navigation").getByRole("link", { name: "Conflicts" }).click();
  await expect(page.getByRole("alert")).toContainText("could not be fetched");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await page.goBack();
  await expect(slider(page, "Split")).toHaveAttribute("aria-valuetext", "7");
  complaints.length = 0;
});

test("the first load is at most 680 KB gzipped", async ({ page }) => {
  test.skip(!IS_RELEASE, "only a release is made small");
  const bodies: Promise<Buffer>[] = [];
  page.on("response", (response) => bodies.push(response.body()));
  await visit(page);
  await page.waitForLoadState("networkidle");
  const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  console.log(`First load: ${Math.round(bytes / 1000)} KB gzipped, in ${bodies.length} files (target: 680)`);
  expect(bytes).toBeLessThanOrEqual(680_000);
});
