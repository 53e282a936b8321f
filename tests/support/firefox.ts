// A stock Firefox, worked through WebDriver. Playwright can only drive its own patched build, so here it just runs the tests.

import { expect } from "@playwright/test";
import { By, Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { Driver, Options, ServiceBuilder } from "selenium-webdriver/firefox.js";
import { served } from "./test";

const PATIENCE_MS = 20_000;

export class Firefox {
  constructor(readonly driver: WebDriver) {}

  /** The first visible element that matches `css` and has this accessible name, once there is one. */
  async named(css: string, name: string | RegExp): Promise<WebElement> {
    const search = async (): Promise<WebElement | undefined> => {
      for (const element of await this.driver.findElements(By.css(css))) {
        const its = await element.getAccessibleName();
        if ((typeof name === "string" ? its === name : name.test(its)) && (await element.isDisplayed())) return element;
      }
    };
    // An element goes stale if the page redraws during the search.
    const found = this.driver.wait(() => search().catch(() => undefined), PATIENCE_MS, `no ${css} is named ${name}`);
    return found as Promise<WebElement>;
  }

  async click(name: string | RegExp): Promise<void> {
    await (await this.named("a, button, summary", name)).click();
  }

  async press(slider: string, ...keys: string[]): Promise<void> {
    await (await this.named("input[type=range]", slider)).sendKeys(...keys);
  }

  /** Pastes from the clipboard, which is filled by copying from the same box. */
  async paste(box: WebElement, text: string): Promise<void> {
    const modifier = process.platform === "darwin" ? Key.COMMAND : Key.CONTROL;
    await this.driver.executeScript("arguments[0].value = arguments[1]", box, text);
    // One call each, since geckodriver keeps a modifier down until the call ends.
    for (const keys of [[modifier, "a"], [modifier, "c"], [Key.DELETE], [modifier, "v"]]) await box.sendKeys(...keys);
  }

  /** The text of the first element that matches `css`, or "" while there is none. */
  text(css = "main"): Promise<string> {
    return this.driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''", css);
  }
}

/** A test fails if a script throws or the page writes to the console. */
export const test = served.extend<{ firefox: Firefox }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  firefox: async ({}, use) => {
    const options = new Options().setBinary(process.env.FIREFOX ?? "firefox");
    options.addArguments("-headless", "--width=1280", "--height=900").enableBidi();
    const driver = Driver.createSession(options, new ServiceBuilder(process.env.GECKODRIVER).build());
    try {
      const [bidi, complaints] = [await driver.getBidi(), [] as string[]];
      await bidi.subscribe("log.entryAdded");
      bidi.socket.addEventListener("message", ({ data }) => {
        const { method, params } = JSON.parse(String(data)) as { method?: string; params: { text: string } };
        if (method === "log.entryAdded") complaints.push(params.text);
      });
      await use(new Firefox(driver));
      expect(complaints).toEqual([]);
    } finally {
      await driver.quit();
    }
  },
});
