/** Searching the listing. */
import assert from "node:assert/strict";
import { eventually, type Session } from "./session";
import { browserTest, everyBrowserTest } from "./suite";

const count = (s: Session) => s.page.locator(".search-count").textContent();
const hit = async (s: Session) => (await s.page.locator(".is-current").allTextContents()).join("");

async function searchFor(s: Session, text: string): Promise<void> {
  await s.page.keyboard.press("/");
  await s.page.getByLabel("Search the listing", { exact: true }).fill(text);
}

everyBrowserTest("search: it starts at the cursor, moves it, and n and N step", async (s) => {
  const { keyboard } = s.page;
  s.shell("(echo 'long:'; seq -f '  addl $%.0f, %%eax' 300; echo '  ret') >long.s");
  await s.open("long.s");
  await (await s.sees("$12,")).getByText("addl").click();
  await searchFor(s, "0,");
  await keyboard.press("Enter");
  await s.sees("$20,", ".is-cursor");
  await eventually(() => count(s), "2 of 30");
  await keyboard.press("n");
  await s.sees("$30,", ".is-cursor");
  await keyboard.press("G");
  await keyboard.press("N");
  await s.sees("$300,", ".is-cursor");
  await keyboard.press("Escape");
  await s.page.locator(".search-bar").waitFor({ state: "detached" });
  await keyboard.press("n");
  await s.sees("$10,", ".is-cursor");
});

browserTest("search: it covers both sides of a comparison", async (s) => {
  await s.visit("kernels.c --compiler gcc", "function=add_rows&vs=options&vs-opt=3");
  await s.page.locator(".side-before .token-packed").first().waitFor();
  await searchFor(s, "paddd");
  await s.page.locator(".side-before .is-cursor .is-current").first().waitFor();
  await searchFor(s, "add_rows:");
  await eventually(() => count(s), "1 of 2");
  await s.page.keyboard.press("ArrowDown");
  await s.page.locator(".side-after .is-cursor .is-current").first().waitFor();
});

browserTest("search: a remark is found across its rows", async (s) => {
  await s.visit("kernels.c --compiler clang-22", "function=total");
  await s.sees("reorder");
  assert.equal(await s.rows("prove it is safe to reorder floating-point").count(), 0);
  await searchFor(s, "prove it is safe to reorder floating-point");
  await eventually(() => count(s), "1 of 1");
  await eventually(async () => /^prove it .*floating-point$/.test(await hit(s)), true);
});

browserTest("search: all of a hit far to the right comes into sight", async (s) => {
  const needle = "needle".repeat(6);
  s.shell(`printf 'wide:\\n  call ${"x".repeat(150)}${needle}\\n  ret\\n' >wide.s`);
  await s.page.setViewportSize({ width: 1024, height: 600 });
  await s.open("wide.s");
  await s.sees("call");
  await searchFor(s, needle);
  await eventually(async () => {
    const box = await s.page.locator(".is-current").boundingBox();
    return box !== null && box.x > 264 && box.x + box.width <= 1024;
  }, true);
});

browserTest("search: a pattern that takes for ever is stopped", async (s) => {
  s.shell(`printf 'slow:\\n  call ${"x".repeat(80)}\\n  ret\\n' >slow.s`);
  await s.open("slow.s");
  await s.sees("call");
  await searchFor(s, "(\\w+ ?)+:$");
  await s.press(".*");
  await eventually(() => count(s), "Stopped: too slow a pattern");
  await s.page.getByLabel("Search the listing", { exact: true }).fill("r.t");
  await s.sees("ret", ".is-cursor");
});
