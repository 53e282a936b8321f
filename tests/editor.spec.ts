// The inspector and the text view.

import { readdirSync, readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { button, enter, fileText, fragmentOf, picker, settled, tab, textArea } from "./support/playground";
import { expect, expectAccessible, expectNoSidewaysScroll, saved, test, visit } from "./support/test";

const EVERY_PATH = readFileSync("crates/scenario/tests/fixtures/every-path.toml", "utf8");
const STANDBY_NAMES = "node.*.settings.synchronous_standby_names";
/** For the paths that refuse most values. */
const PARTICULAR_VALUES: Record<string, string> = { "node.*.version": "18", [STANDBY_NAMES]: "replica" };

interface Schema {
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  anyOf?: Schema[];
  items?: Schema;
  type?: string | string[];
  enum?: unknown[];
  description?: string;
  minimum?: number;
  maximum?: number;
}

/** Every value of the format, by its path with `*` for each name. */
function leaves(schema: Schema, keys: string[] = []): [string, Schema][] {
  if (schema.anyOf) return schema.anyOf.flatMap((option) => leaves(option, keys));
  if (schema.items?.properties) return leaves(schema.items, [...keys, "*"]);
  if (schema.type !== "object") {
    const own = (schema.type ?? schema.enum) && keys.at(-1) !== "format" && !schema.description?.startsWith("The pre-release name");
    return own ? [[keys.join("."), schema]] : [];
  }
  const named = schema.additionalProperties ? leaves(schema.additionalProperties, [...keys, "*"]) : [];
  return [...named, ...Object.entries(schema.properties ?? {}).flatMap(([key, value]) => leaves(value, [...keys, key]))];
}

const PATHS = leaves(JSON.parse(readFileSync("docs/scenario.schema.json", "utf8")) as Schema);

function open(page: Page, text: string): Promise<void> {
  return visit(page, fragmentOf(text, 30));
}

async function inspect(page: Page, part: string): Promise<Locator> {
  await tab(page, "All settings");
  await picker(page).selectOption(part);
  await settled(page);
  return page.locator(".inspector");
}

/** Gives a control another value, by its own input. It runs in the page, which is many times quicker. */
async function change(control: Element, text: string): Promise<void> {
  const input = control.querySelector<HTMLInputElement | HTMLSelectElement>("input, select");
  if (!input) throw new Error("the control has no input");
  const give = (value: string): void => {
    input.value = value;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  };
  if (input instanceof HTMLSelectElement) {
    const others = [...input.options].map((option) => option.value).filter((value) => value && value !== input.value);
    // Some choices are refused, as a real server would refuse them.
    for (const value of others.reverse()) {
      give(value);
      await new Promise((done) => setTimeout(done, 50));
      if (!control.querySelector("[role=alert]")) return;
    }
  } else if (input.type === "checkbox") input.click();
  else give(text);
}

for (const part of ["", "node.spare", "standby.replica", "workload.jobs", "subscription.feed", "event.1"]) {
  test(`every path of ${part || "the run"} can be set`, async ({ page }) => {
    test.slow();
    const section = part.split(".")[0] ?? "";
    const own = PATHS.filter(([path]) => (section ? path.startsWith(`${section}.*`) : !path.includes("*")));
    expect(own.length).toBeGreaterThan(5);
    await open(page, EVERY_PATH);
    const inspector = await inspect(page, part);
    for (const summary of await inspector.locator("summary").all()) await summary.click();
    if (section === "workload") await inspector.getByLabel("Table", { exact: true }).selectOption("queue");
    const undo = page.getByRole("button", { name: "Undo" });
    const redo = page.getByRole("button", { name: "Redo" });

    for (const [pattern, schema] of own) {
      // Only a node with no standby can become a consumer, and only one with a standby can name it.
      const owner = pattern === STANDBY_NAMES ? "node.pub" : part;
      if (section === "node") await inspect(page, owner);
      const path = pattern.replace(`${section}.*`, owner).replace("table.*", "table.queue").replace("cost.*", "cost.branches");
      if (pattern === "workload.*.tables_of") {
        // A workload that shares tables has none of its own.
        await inspector.getByRole("button", { name: "Remove this table" }).click();
      }
      const number = schema.minimum === undefined ? "other" : String(Math.min(Math.max(schema.minimum, 0) + 7, schema.maximum ?? 0));
      await settled(page);
      // A fold that an earlier change emptied has come back shut.
      await inspector.locator("details:not([open]) > summary").evaluateAll((all: HTMLElement[]) => all.forEach((it) => it.click()));
      const control = inspector.locator(`[data-path="${path}"]`);
      await control.evaluate(change, PARTICULAR_VALUES[pattern] ?? number);
      // A new edit is the only thing that clears what there was to redo.
      await expect(redo, path).toBeDisabled();
      await expect(undo, path).toBeEnabled();
      await settled(page);
      await undo.dispatchEvent("click");
      await expect(redo, path).toBeEnabled();
      if (pattern === "workload.*.tables_of") await undo.dispatchEvent("click");
    }
    expect(await fileText(page)).toBe(EVERY_PATH);
  });
}

test("every preset and every question opens and saves back unchanged", async ({ page }) => {
  test.slow();
  await visit(page, "playground");
  for (const folder of ["crates/scenario/presets", "crates/scenario/presets/questions"]) {
    const files = readdirSync(folder).filter((name) => name.endsWith(".toml"));
    expect(files.length).toBeGreaterThanOrEqual(5);
    for (const name of files) {
      const text = readFileSync(`${folder}/${name}`, "utf8");
      await open(page, text);
      await expect.poll(() => fileText(page), name).toBe(text);
      await tab(page, "All settings");
      const part = picker(page);
      for (let index = (await part.locator("option").count()) - 1; index >= 0; index--) await part.selectOption({ index });
      expect((await saved(button(page, "Save"))).toString(), name).toBe(text);
    }
  }
});

test("a wrong value is explained at its field, and the last good run stays", async ({ page }) => {
  await visit(page, "playground?preset=collapse");
  const before = await fileText(page);
  const inspector = await inspect(page, "subscription.feed");
  const limit = inspector.getByRole("textbox", { name: "max_retention_duration" });
  await enter(limit, "60 sec");
  await expect(inspector.getByRole("alert")).toContainText('write "60s"');
  await expect(limit).toHaveValue("60 sec");
  await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();
  await expectAccessible(page);

  await enter(limit, "60s");
  await expect(inspector.getByRole("alert")).toHaveCount(0);
  expect(await fileText(page)).toBe(`${before}max_retention_duration = "60s"\n`);

  await inspect(page, "node.pub");
  await enter(inspector.getByLabel("version", { exact: true }), "18");
  await expect(inspector.getByRole("alert")).toContainText("needs a publisher on PostgreSQL 19");
});

test("a new name follows its part everywhere, and removing a part takes its dependents", async ({ page }) => {
  await visit(page, "playground?preset=collapse");
  const inspector = await inspect(page, "node.pub");
  await enter(inspector.getByLabel("name", { exact: true }), "<b>eu</b>");
  await expect(picker(page)).toHaveValue('node."<b>eu</b>"');
  expect(await fileText(page)).toContain('from = "<b>eu</b>"');
  await expect(page.locator("main b", { hasText: "eu" })).toHaveCount(0);

  await tab(page, "All settings");
  await page.getByRole("button", { name: "Remove server <b>eu</b>" }).click();
  await expect(picker(page).locator("option")).toHaveText([/whole/, "server sub", "workload local"]);
});

test("a fault is an event at the playhead, which can be changed and added to", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=120");
  const inspector = await inspect(page, "subscription.feed");
  await inspector.getByRole("button", { name: "Cut the link" }).click();
  await inspect(page, "event.1");
  await enter(inspector.getByLabel("for", { exact: true }), "45s");
  await inspector.getByLabel("Add a change").selectOption("workload.orders.clients");
  await enter(inspector.getByRole("textbox", { name: "workload.orders.clients" }), "3");
  await inspector.getByLabel("Add an action").selectOption("VACUUM");
  await expectAccessible(page);
  expect(await fileText(page)).toContain(`[[event]]
at = "2min"
outage = { subscription = "feed", for = "45s" }
set = { "workload.orders.clients" = 3 }
vacuum = { node = "pub" }
`);
});

test("a workload gains a table of its own", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await visit(page, "playground?preset=collapse");
  const inspector = await inspect(page, "workload.local");
  await inspector.getByText("Tables", { exact: true }).click();
  await inspector.getByRole("button", { name: "Add a table" }).click();
  await enter(inspector.getByLabel("table name"), "queue");
  await enter(inspector.getByLabel("hot_rows", { exact: true }), "10");
  await expectNoSidewaysScroll(page);
  expect(await fileText(page)).toContain("[workload.local.table.queue]\nupdates = 1\nhot_rows = 10\n");
});

test("the text keeps in step with the controls, marks its errors and loses nothing", async ({ page }) => {
  await visit(page, "playground?preset=collapse");
  const text = await fileText(page);
  const area = textArea(page);
  await area.fill(`${text}split = 3 # mine\n`);
  const inspector = await inspect(page, "subscription.feed");
  await inspector.getByRole("slider", { name: "split" }).press("ArrowRight");
  expect(await fileText(page)).toBe(`${text}split = 4 # mine\n`);

  const broken = text.replace("10min", "10m").replace("scale", "scael");
  await area.fill(broken);
  await expect(page.locator(".text-lines > .tone-bad")).toHaveText(['duration = "10m"', "scael = 60"]);
  await expectAccessible(page);
  await page.getByRole("button", { name: /did you mean “scale”/ }).click();
  await expect(area).toBeFocused();
  expect(await area.evaluate((it: HTMLTextAreaElement) => it.selectionStart)).toBe(broken.indexOf("scael"));

  await inspect(page, "subscription.feed");
  await enter(inspector.getByRole("textbox", { name: "split", exact: true }), "5");
  expect(await fileText(page)).toContain("split = 5");
  await page.getByRole("button", { name: "Bring my text back" }).click();
  await expect(area).toHaveValue(broken);
  await page.getByRole("button", { name: "Go back to it" }).click();
  await expect(area).toHaveValue(`${text}split = 5 # mine\n`);
});
