/** Which key does what, and where the keys go. */
import assert from "node:assert/strict";
import { eventually, type Session } from "./session";
import { browserTest, everyBrowserTest } from "./suite";

const litRow = (s: Session) => s.page.locator(".tree-row.is-active .tree-label").innerText();

everyBrowserTest("keys: Enter follows a branch or call, not the last click", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler gcc", "function=total");
  const branch = await s.sees(/jne +\.L/);
  const label = await branch.locator(".token-label").textContent();
  await branch.getByText("jne").click();
  await s.press("Theme: system");
  await page.keyboard.press("Enter");
  await s.sees(`${label}:`, ".is-cursor");
  await page.getByRole("button", { name: "Theme: light" }).waitFor();

  await s.treeItem("main").click();
  await s.sees(/^main/);
  await page.keyboard.press("g");
  for (let row = 0; !(await s.rows(/call +total/, ".is-cursor").count()); row++) {
    assert(row < 60);
    await page.keyboard.press("j");
  }
  await page.keyboard.press("Enter");
  await s.sees(/^total/);
});

browserTest(
  "keys: a menu keeps what is typed, and a button reached by Tab has Enter",
  async (s) => {
    const { page } = s;
    await s.visit("kernels.c --compiler gcc", "function=total");
    await s.sees("mulss");
    await page.getByLabel("Font").focus();
    await page.keyboard.type("d");
    await page.keyboard.type("2");
    assert.deepEqual([s.setting("vs"), s.setting("view")], [null, null]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Theme: light" }).waitFor();
  },
);

browserTest("keys: ] goes to a loop and its source, and w asks why it is scalar", async (s) => {
  await s.visit("particles.c --compiler gcc", "function=sum");
  await s.sees("addss");
  await s.page.keyboard.press("]");
  await s.sourceLine("result += values[k]", ".is-selected").waitFor();
  await s.page.route(/experiments=on/, () => {});
  await s.page.keyboard.press("w");
  await s.page.getByRole("region", { name: "Why" }).getByText("particles.c:26").waitFor();
});

browserTest("keys: the tree has Home, End, Left and Right", async (s) => {
  await s.visit("shapes.cc --compiler gcc");
  await s.treeItem("area").click();
  await s.sees("mulsd");
  for (const [key, lit] of [
    ["ArrowLeft", /^Circle/],
    ["ArrowLeft", /^Circle/],
    ["ArrowLeft", /^geometry/],
    ["ArrowRight", /^Circle/],
    ["End", /^twice/],
    ["Home", /^Whole file/],
  ] as const) {
    await s.page.keyboard.press(key);
    await eventually(async () => lit.test(await litRow(s)), true);
  }
  assert.equal(await s.treeItem("area").count(), 0);
});

browserTest("keys: the filter matches files, and prefers an exact name", async (s) => {
  s.shell(`echo 'namespace a { int parse(int x) { return x; } } int Parse(int x) { return x; }
      int a_parse(int x) { return x; } int parse_all(int x) { return x; }' >early.cc
    echo 'int parse(int x) { return x * 1111; } int main() {}' >late.cc
    gcc -O1 -g early.cc late.cc -o program`);
  await s.open("program");
  await s.sees(/^main/);
  const filter = s.page.getByLabel("Filter functions");
  await filter.fill("late.cc");
  await eventually(() => s.page.locator(".tree-function").count(), 2);
  await filter.fill("early all");
  await eventually(() => litRow(s), "parse_all(int)");
  await filter.fill("parse");
  await s.page.keyboard.press("Enter");
  await s.sees("1111");
  await s.page.keyboard.press("G");
  await s.sees("ret", ".is-cursor");
});

browserTest("keys: a refused clipboard is said, and the listing is selected instead", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler gcc", "function=total");
  await s.sees("mulss");
  await page.context().clearPermissions();
  await page.context().grantPermissions([]);
  await s.press("Copy");
  await page.getByText("The browser refused the clipboard").waitFor();
  await page.evaluate(() =>
    addEventListener("copy", ({ clipboardData }) => {
      document.body.dataset.copied = clipboardData?.getData("text/plain");
    }),
  );
  await page.keyboard.press("Control+c");
  const copied = await page.locator("body[data-copied]").getAttribute("data-copied");
  assert.match(copied ?? "", /^total.*mulss.*\.long/s);
});
