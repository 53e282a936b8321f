// The Conflicts view.

import type { Locator, Page } from "@playwright/test";
import { expect, expectAccessible, expectNoSidewaysScroll, saved, test, visit } from "./support/test";

function node(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("group", { name, exact: true });
}

function press(scope: Page | Locator, name: string): Promise<void> {
  return scope.getByRole("button", { name, exact: true }).first().click();
}

async function stepOn(page: Page, to: number): Promise<void> {
  await press(page, "Next step");
  await expect(page.getByText(`Step ${to} of`)).toBeVisible();
}

test("one history is update_missing without retention and update_deleted with it", async ({ page }) => {
  await visit(page, "conflicts");
  const without = page.getByRole("region", { name: "Without retention" });
  const retained = page.getByRole("region", { name: "With retention" });
  for (const step of [1, 2, 3]) await stepOn(page, step);
  await expect(without).toContainText("1 removed, 0 not yet removable");
  await expect(retained).toContainText("0 removed, 1 not yet removable");
  await expect(retained).toContainText("held by retention");
  await expectAccessible(page);

  await stepOn(page, 4);
  await expect(without).toContainText("conflict=update_missing");
  await expect(without).toContainText("Put the row back? Nobody can tell.");
  await expect(retained).toContainText("conflict=update_deleted");
  await expect(retained).toContainText("the row stays deleted");
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectNoSidewaysScroll(page);

  await press(page, "Back");
  await expect(retained).not.toContainText("update_deleted");
});

test("a visitor's own history survives a link and a file", async ({ page, browser }) => {
  await visit(page, "conflicts/own");
  for (const name of ["subscriber", "publisher"]) {
    await press(node(page, name), "Insert");
    await page.getByRole("textbox", { name: "v", exact: true }).fill(`<b>${name}</b>`);
    await expectAccessible(page);
    await press(page, "Commit");
    await expect(node(page, name)).toContainText(`<b>${name}</b>`);
  }
  await press(page, "Deliver");
  await expect(page.getByText("conflict=multiple_unique_conflicts")).toBeVisible();
  await expectAccessible(page);

  const stranger = await browser.newPage();
  await stranger.goto(page.url());
  await expect(stranger.getByText("conflict=multiple_unique_conflicts")).toBeVisible();
  await stranger.close();

  const buffer = await saved(page.getByRole("button", { name: "Save" }));
  await press(page, "Start from scratch");
  await expect(page.getByText("Step 0 of 0")).toBeVisible();
  await page.getByLabel("Open", { exact: true }).setInputFiles({ name: "history.json", mimeType: "application/json", buffer });
  await expect(page.getByText("Step 0 of 3")).toBeVisible();
});

test("a duplicate key is refused, and bad input says why and keeps the work", async ({ page }) => {
  await visit(page, "conflicts/own");
  await press(node(page, "publisher"), "Insert");
  await page.getByLabel("id (primary key)").fill("one");
  await press(page, "Commit");
  await expect(page.getByRole("alert")).toHaveText("id must be a whole number.");
  await page.getByLabel("id (primary key)").fill("1");
  await press(page, "Commit");
  await expect(page.getByText("duplicate key value violates unique constraint")).toBeVisible();

  const buffer = Buffer.from('{"steps": [{"op": "resume_apply", "node": "subscriber"}]}');
  await page.getByLabel("Open", { exact: true }).setInputFiles({ name: "bad.json", mimeType: "application/json", buffer });
  await expect(page.getByText("step 0 (resume_apply): apply is not paused")).toBeVisible();
  await page.goto(page.url().slice(0, -9));
  await expect(page.getByRole("alert")).toContainText("cut short or damaged");
  await page.getByRole("link", { name: "Your own" }).click();
  await expect(page.getByText("Step 1 of 1")).toBeVisible();
});

test("each hazard of a split has a link of its own", async ({ page }) => {
  const hazards: [string, string][] = [
    ["split-torn-transaction?step=2", "UPDATE id 2 to (2, 20, new)"],
    ["split-negative-keys?step=2", "No filter matches id -3"],
    ["split-moving-key?step=5", "conflict=insert_exists"],
    ["split-lost-value?step=2", "s0 committed INSERT (32, null, null)"],
    ["split-truncate?step=4", "s3 committed TRUNCATE"],
  ];
  for (const [fragment, shown] of hazards) {
    await visit(page, `conflicts/${fragment}`);
    await expect(page.getByRole("region", { name: "Both servers" })).toContainText(shown);
  }
  await expectAccessible(page);
});

test("a step in a demonstration leaves the visitor's own history", async ({ page }) => {
  await visit(page, "conflicts/own");
  await press(node(page, "publisher"), "Insert");
  await page.getByRole("textbox", { name: "v", exact: true }).fill("mine");
  await press(page, "Commit");
  await visit(page, "conflicts/stuck-apply");
  await press(node(page, "subscriber"), "VACUUM");
  await expect(page.getByRole("button", { name: "Keep it as my own" })).toBeVisible();
  await page.getByRole("link", { name: "Your own" }).click();
  await expect(node(page, "publisher")).toContainText("mine");
});

test("an update changes only what was typed, and a double click deletes one row", async ({ page }) => {
  await visit(page, "conflicts/own");
  await press(node(page, "publisher"), "Update");
  await page.getByLabel("id (primary key)").fill("9");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Steps" }).getByRole("listitem").last()).toHaveText(/SET id = 9 WHERE/);
  await expect(page.locator("main :focus")).toHaveCount(1);

  await node(page, "subscriber").getByRole("button", { name: "Delete" }).first().dblclick();
  await expect(page.getByText("Step 2 of 2")).toBeVisible();
  await press(node(page, "publisher"), "Insert");
  await page.goBack();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("the reason why apply is stuck stays through further steps", async ({ page }) => {
  await visit(page, "conflicts/stuck-apply?step=4");
  await press(node(page, "publisher"), "VACUUM");
  await expect(page.getByText("Step 5 of 5")).toBeVisible();
  await expect(page.getByText("conflict=insert_exists")).toBeVisible();
});
