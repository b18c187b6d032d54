/** Starts the system's own browsers. Playwright downloads none. */
import { execSync } from "node:child_process";
import { type Browser, chromium, firefox } from "playwright-core";

function pathOf(program: string): string {
  return execSync(`command -v ${program}`, { encoding: "utf8" }).trim();
}

/** The headless shell is Chromium without its windows, and opens a page for a third of the work. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? pathOf("chromium-headless-shell"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** This channel drives a stock Firefox, through WebDriver BiDi. */
export function launchFirefox(): Promise<Browser> {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? pathOf("firefox-esr"),
    firefoxUserPrefs: {
      // With no names and no proxy, its own services reach nothing.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
      // The tests may read the clipboard.
      "dom.events.testing.asyncClipboard": true,
    },
  });
}
