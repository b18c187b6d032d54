/** A page in a browser, and a scratch folder for the `strata open` that serves it. */
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import type { Browser, Locator, Page } from "playwright-core";
import { copyFixtures, type Server, sharedServer, startServer } from "./servers";

const PATIENCE_MS = 45_000;

/** Waits until `read` gives what is expected. */
export async function eventually<T>(read: () => Promise<T>, expected: T): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await new Promise((done) => setTimeout(done, 50));
  }
}

/** Whether each is whole, and has nothing over its last pixels. */
export function areInSight(parts: Locator): Promise<boolean> {
  return parts.evaluateAll(
    (all) =>
      all.length > 0 &&
      all.every((part) => {
        const { right, top, height } = part.getBoundingClientRect();
        return part.contains(document.elementFromPoint(right - 2, top + height / 2));
      }),
  );
}

export class Session {
  readonly folder = copyFixtures();
  /** What the page threw, or the Content-Security-Policy refused. */
  private readonly complaints: string[] = [];
  private server?: Server;

  private constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        this.complaints.push(message.text());
    });
  }

  static async create(browser: Browser): Promise<Session> {
    const viewport = { width: 1440, height: 860 };
    const isChromium = browser.browserType().name() === "chromium";
    const permissions = ["clipboard-read", "clipboard-write"];
    const own = isChromium ? ({ permissions, reducedMotion: "reduce" } as const) : {};
    return new Session(await browser.newPage({ viewport, ...own }));
  }

  shell(command: string): string {
    return execSync(command, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** `query` is added to the address that the server prints. */
  async open(words: string, query = ""): Promise<void> {
    await this.stopServer();
    this.server = await startServer(this.folder, words);
    await this.page.goto(`${this.server.url}${query && `&${query}`}`);
  }

  /** As `open`, but quicker, for a test that changes no file: other tests share its server. */
  async visit(words: string, query = ""): Promise<void> {
    await this.page.goto(`${(await sharedServer(words)).url}${query && `&${query}`}`);
  }

  async stopServer(): Promise<void> {
    await this.server?.stop();
  }

  async close(): Promise<void> {
    await this.page.context().close();
    await this.stopServer();
    rmSync(this.folder, { recursive: true });
    assert.deepEqual(this.complaints, []);
  }

  /** The rows of the listing that are drawn and have this text. */
  rows(text: string | RegExp = "", state = ""): Locator {
    return this.page.locator(`.side-after .cm-line${state}`, { hasText: text });
  }

  /** Waits for such a row. */
  async sees(text: string | RegExp, state = ""): Promise<Locator> {
    const row = this.rows(text, state).first();
    await row.waitFor();
    return row;
  }

  sourceLine(text: string, state = ""): Locator {
    return this.page.locator(`.source .cm-line${state}`, { hasText: text });
  }

  treeItem(name: string): Locator {
    return this.page.getByRole("treeitem", { name: new RegExp(`^${name}`) }).first();
  }

  async choose(menu: string, value: string): Promise<void> {
    const toolbar = this.page.getByRole("toolbar", { name: "Options" });
    await toolbar.getByLabel(menu, { exact: true }).selectOption(value);
  }

  async press(button: string): Promise<void> {
    await this.page.getByRole("button", { name: button, exact: true }).click();
  }

  async showView(title: string): Promise<void> {
    await this.page.getByRole("tab", { name: title, exact: true }).click();
  }

  setting(name: string): string | null {
    return new URL(this.page.url()).searchParams.get(name);
  }
}
