// A seeded walk of edits over a growing topology. `SEED=n` takes another walk.

import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { differing, labelOf, nameOf, ofSection, type Parts, partsOf, serverOf, valueIn, withDependents, workloadsOn } from "./support/parts";
import { button, chart, enter, fileText, picker, scrub, settled, tab, TPS } from "./support/playground";
import { SITE } from "./support/server";
import { expect, IS_RELEASE, test, visit } from "./support/test";

const EDITS = 300;
/** Past this many parts the walk removes where it would add, so that runs stay quick. */
const MOST_PARTS = 30;

test.skip(!IS_RELEASE, "only a release has the ES module");

let seed = Number(process.env.SEED ?? 1);

/** By the Park-Miller generator. */
function pick<T>(items: T[]): T {
  seed = (seed * 48271) % 2147483647;
  return items[seed % items.length];
}

/** The page before an edit. */
interface Before {
  page: Page;
  parts: Parts;
  selected: string;
  /** Every text so far. */
  texts: string[];
}

/** Makes an edit, and gives the check of the parts that it changed. */
type Edit = (before: Before) => Promise<(changed: string[], after: Parts) => void>;

const expectNone = (changed: string[]): void => expect(changed).toEqual([]);
const expectWithin = (changed: string[], allowed: string[]): void => expectNone(changed.filter((path) => !allowed.includes(path)));

const select: Edit = async ({ page, parts }) => {
  const path = pick([...parts.keys()].filter(Boolean));
  if (pick([true, false])) await picker(page).selectOption(path);
  else await page.locator(".diagram").getByRole("button", { name: new RegExp(`^${labelOf(path)}(,|$)`, "i") }).press("Enter");
  await expect(picker(page)).toHaveValue(path);
  return expectNone;
};

const add: Edit = async (before) => {
  const { page, parts, selected } = before;
  if (parts.size > MOST_PARTS) return remove(before);
  const kind = pick(["Publisher", "Subscriber", "Standby", "Workload"]);
  await button(page, kind).click();
  return (changed, after) => {
    expect(changed).not.toEqual([]);
    expectNone(changed.filter((path) => parts.has(path)));
    const server = serverOf(parts, selected || ofSection(parts, "node")[0]);
    const primary = valueIn(parts, `standby.${server}`, "of") || server;
    if (kind === "Workload") expect(valueIn(after, changed[0], "node")).toBe(server);
    if (kind === "Standby") expect(valueIn(after, changed[0], "of")).toBe(primary);
    if (kind === "Subscriber") {
      const feeding = ofSection(parts, "subscription").filter((path) => valueIn(parts, path, "to") === primary);
      const from = valueIn(after, ofSection(after, "subscription").filter((path) => !parts.has(path))[0], "from");
      expect([primary, ...feeding.map((path) => valueIn(parts, path, "from"))]).toContain(from);
    }
  };
};

const connect: Edit = async (before) => {
  const { page, parts } = before;
  if (parts.size > MOST_PARTS) return remove(before);
  const nodes = ofSection(parts, "node").map(nameOf);
  const from = pick(nodes);
  const to = pick(nodes.filter((name) => name !== from));
  await button(page, `Connect ${from} to a subscriber`).press("Enter");
  await button(page, `Server ${to}`).press("Enter");
  return (changed, after) => expect(changed.map((path) => ["from", "to"].map((key) => valueIn(after, path, key)))).toEqual([[from, to]]);
};

/** The main controls are those of the selected part, of its server, and of the workloads at its ends. */
const setControl: Edit = async (before) => {
  const { page, parts, selected } = before;
  await tab(page, "Main controls");
  const knobs = await page.locator(".knob:has(input[type=text])").all();
  if (!selected || !knobs.length) return select(before);
  const knob = pick(knobs);
  const [path, input] = [(await knob.getAttribute("data-path")) ?? "", knob.getByRole("textbox")];
  const values = /duration|interval|delay/.test(path) ? ["20s", "45s"] : path.endsWith("scale") ? ["50", "200"] : ["1", "2", "3", "4"];
  const shown = await input.inputValue();
  await enter(input, pick(values.filter((value) => value !== shown)));
  const owner = path.split(".", 2).join(".");
  const workloads = [serverOf(parts, selected), valueIn(parts, selected, "from")].flatMap((server) => workloadsOn(parts, server));
  const isOfPart = selected.startsWith("workload.");
  expect(isOfPart ? [selected] : [selected, `node.${serverOf(parts, selected)}`, ...workloads]).toContain(owner);
  return (changed) => (path.endsWith("scale") && !isOfPart ? expectWithin(changed, workloads) : expect(changed).toEqual([owner]));
};

const setSetting: Edit = async (before) => {
  const { page, selected } = before;
  const key = { workload: "clients", subscription: "split" }[selected.split(".")[0]];
  if (!key) return setControl(before);
  await tab(page, "All settings");
  const input = page.locator(".inspector").getByRole("textbox", { name: key, exact: true });
  await enter(input, String((Number(await input.inputValue()) % 3) + 2));
  return (changed) => expect(changed).toEqual([selected]);
};

const remove: Edit = async (before) => {
  const { page, parts, selected } = before;
  if (!selected || (selected.startsWith("node.") && ofSection(parts, "node").length < 4)) return select(before);
  await button(page, `Remove ${labelOf(selected)}`).click();
  return (changed, after) => {
    expect(after.has(selected)).toBe(false);
    expectWithin(changed, withDependents(parts, selected));
  };
};

const undo: Edit = async (before) => {
  if (await button(before.page, "Undo").isDisabled()) return select(before);
  await button(before.page, "Undo").click();
  return (changed, after) => {
    expect(changed).not.toEqual([]);
    expect(before.texts.map(partsOf)).toContainEqual(after);
  };
};

const reload: Edit = async ({ page, selected }) => {
  await page.reload();
  await expect(picker(page)).toHaveValue(selected);
  return expectNone;
};

const back: Edit = async ({ page, selected }) => {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Conflicts" }).click();
  await page.goBack();
  await expect(picker(page)).toHaveValue(selected);
  return expectNone;
};

/** Each as often as it should come. */
const CHOICES = [add, add, add, add, connect, select, select, select, select, setControl, setControl, setControl, setSetting, remove, undo, reload, back];

test(`${EDITS} random edits change only what is selected, and the page shows the core's values`, async ({ page }) => {
  test.setTimeout(900_000);
  const { run } = await import(`${pathToFileURL(SITE).href}/pghorizon.mjs`);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visit(page, "playground?preset=collapse");
  const texts = [await fileText(page)];
  let series = run(texts[0]).series;
  for (let count = 1; count <= EDITS; count++) {
    const [edit, text] = [pick(CHOICES), texts[texts.length - 1]];
    const before = { page, parts: partsOf(text), selected: await picker(page).inputValue(), texts };
    await test.step(`${count}: ${edit.name}, with “${before.selected}” selected`, async () => {
      const check = await edit(before);
      await settled(page);
      const edited = await fileText(page);
      const after = partsOf(edited);
      check(differing(before.parts, after), after);
      if (edited !== text) series = run(edited).series;
      texts.push(edited);

      await scrub(page, 1);
      const expected = ofSection(after, "workload").map((path) => {
        const server = serverOf(after, path);
        return [workloadsOn(after, server).length > 1 ? nameOf(path) : server, Math.round(series[`${path}.tps`].at(-1))];
      });
      const shown = (lines: Element[]) =>
        Object.fromEntries(lines.map((line) => [line.getAttribute("data-line"), Math.round(parseFloat(line.lastChild?.textContent?.replaceAll(",", "") ?? ""))]));
      await expect.poll(() => chart(page, TPS).locator("[data-line]").evaluateAll(shown)).toMatchObject(Object.fromEntries(expected));
    });
  }
  expect(Math.max(...texts.map((text) => partsOf(text).size))).toBeGreaterThan(20);
});
