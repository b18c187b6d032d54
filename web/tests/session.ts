/** A real `strata open` on a scratch folder, and a page of it in Chromium. */
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

const STRATA = process.env.STRATA ?? resolve("../build/bin/strata");
const FIXTURES = resolve("../tests/fixtures/server");
const PATIENCE_MS = 60_000;

export function launchBrowser(): Promise<Browser> {
  const found = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" });
  return chromium.launch({
    executablePath: found.trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** Runs `strata open` in a folder, which also holds its cache. */
async function startServer(folder: string, words: string[]) {
  const child = spawn(STRATA, ["open", "--no-browser", ...words], {
    cwd: folder,
    env: { ...process.env, STRATA_CACHE: join(folder, "cache"), DEBUGINFOD_URLS: "" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
  };
  for await (const url of createInterface({ input: child.stdout })) return { url, stop };
  throw new Error("strata open printed no address");
}

/** Waits until `read` gives what is expected. */
export async function eventually<T>(read: () => Promise<T>, expected: T): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS / 4;
  for (;;) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await new Promise((done) => setTimeout(done, 25));
  }
}

export class Session {
  readonly folder = mkdtempSync(join(tmpdir(), "strata-web-"));
  /** What the page threw, or the Content-Security-Policy refused. */
  private readonly complaints: string[] = [];
  private server?: Awaited<ReturnType<typeof startServer>>;

  private constructor(readonly page: Page) {
    cpSync(FIXTURES, this.folder, { recursive: true });
    page.setDefaultTimeout(PATIENCE_MS / 2);
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        this.complaints.push(message.text());
    });
  }

  static async create(browser: Browser): Promise<Session> {
    const viewport = { width: 1440, height: 860 };
    const permissions = ["clipboard-read", "clipboard-write"];
    return new Session(await browser.newPage({ viewport, permissions }));
  }

  shell(command: string): string {
    return execSync(command, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** `query` is added to the address that the server prints. */
  async open(words: string, query = ""): Promise<void> {
    await this.stopServer();
    this.server = await startServer(this.folder, words.split(" "));
    await this.page.goto(`${this.server.url}${query && `&${query}`}`);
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
