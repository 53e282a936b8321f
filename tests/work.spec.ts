// No link, preset, tab or reload takes the user's work away.

import type { Page } from "@playwright/test";
import { button, enter, field, fileText, notice, openPreset, textArea } from "./support/playground";
import { expect, expectAccessible, saved, test, visit } from "./support/test";

async function build(page: Page, clients: string): Promise<void> {
  await visit(page, "playground?preset=collapse&t=600");
  await enter(field(page, "Clients on pub"), clients);
}

test("a link in another tab leaves this tab's scenario, and the next visit's", async ({ page, context }) => {
  await build(page, "7");
  const other = await context.newPage();
  await visit(other, "playground?preset=split-15");
  await expect(field(other, "Split")).toHaveValue("15");
  await other.close();
  await page.reload();
  await expect(field(page, "Clients on pub")).toHaveValue("7");

  const later = await context.newPage();
  await visit(later);
  await expect(field(later, "Clients on pub")).toHaveValue("7");
});

test("an edit that Back replaces can be had back, even after a reload", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const view = (name: string) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
  await view("Evidence");
  await view("Playground");
  await enter(field(page, "Clients on pub"), "7");
  await page.goBack();
  await page.goBack();
  await expect(field(page, "Clients on pub")).toHaveValue("15");
  await expect(button(notice(page), "Go back to it")).toBeVisible();

  await page.reload();
  await button(page, "My scenarios").click();
  await button(page, /^Open One apply worker falls behind/).click();
  await expect(field(page, "Clients on pub")).toHaveValue("7");
});

test("two tabs that edit one scenario keep both versions", async ({ page, context }) => {
  await build(page, "7");
  const other = await context.newPage();
  await visit(other);
  await enter(field(other, "Split"), "3");
  await enter(field(page, "Split"), "5");
  await expect(notice(page)).toContainText("both versions");
  for (const [index, split] of ["5", "3"].entries()) {
    await button(page, "My scenarios").click();
    await button(page.getByRole("dialog"), /^Open /).nth(index).click();
    await expect(field(page, "Split")).toHaveValue(split);
  }
});

test("scenarios are named, reopened, deleted and brought back", async ({ page }) => {
  await build(page, "7");
  await openPreset(page, "split-15");
  await button(notice(page), "Go back to it").click();
  await expect(field(page, "Clients on pub")).toHaveValue("7");
  await openPreset(page, "baseline");

  await button(page, "My scenarios").click();
  await enter(field(page, "Name"), 'Our "shop"');
  await page.keyboard.press("Escape");
  await page.reload();
  await button(page, "My scenarios").click();
  await expectAccessible(page);
  await button(page, 'Delete Our "shop"').click();
  await expect(field(page, "Name")).toHaveCount(0);
  await button(page, 'Bring back Our "shop"').click();
  await button(page, 'Open Our "shop"').click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText('Our "shop"');
  await expect(field(page, "Clients on pub")).toHaveValue("7");
});

test("text with an error survives a reload, and Save says why it does not save", async ({ page }) => {
  await visit(page, "playground?preset=collapse&t=600");
  const text = await fileText(page);
  const broken = `${text}# mine\nsplti = 3\n`;
  await textArea(page).fill(broken);
  await page.reload();
  await expect(textArea(page)).toHaveValue(broken);

  await textArea(page).press("Control+s");
  await expect(notice(page)).toContainText(/Nothing was saved.*splti/);
  expect((await saved(button(page, "Save it as it is"))).toString()).toBe(broken);

  await textArea(page).fill(broken.replace("splti", "split"));
  const download = page.waitForEvent("download");
  await textArea(page).press("Control+s");
  expect((await download).suggestedFilename()).toMatch(/\.toml$/);
});
