/** Pins, the headings of the sides, and the functions that differ from a baseline's. */
import assert from "node:assert/strict";
import { writeDatabase } from "./projects";
import { eventually, type Session } from "./session";
import { browserTest } from "./suite";

const verdict = (s: Session) => s.page.locator(".verdict").textContent();
const headings = (s: Session) => s.page.locator(".side-headings h3").allTextContents();
const leftRow = (s: Session, text: string | RegExp) =>
  s.page.locator(".side-before .cm-line", { hasText: text }).first();

browserTest("compare: a function under two sets of options", async (s) => {
  const { page } = s;
  await s.open("kernels.c --compiler gcc", "function=add_rows");
  await s.sees(/^add_rows/);
  await s.press("Compare");
  await eventually(() => verdict(s), "No differences");
  await s.choose("Optimise", "3");
  await s.sees("paddd", ".is-different");
  assert.equal(await page.locator(".side-before .token-packed").count(), 0);
  await page.getByRole("toolbar", { name: "Left side" }).getByLabel("Optimise").selectOption("3");
  await eventually(() => verdict(s), "No differences");

  await page.getByRole("combobox", { name: "Left side" }).selectOption("pinned");
  await s.treeItem("volume").click();
  await s.sees("4241");
  s.shell("sed -i s/4242/5353/ kernels.c");
  await s.sees("5352", ".is-changed");
  await eventually(() => verdict(s), "1 changed");
});

browserTest("compare: a function in two builds", async (s) => {
  s.shell(`gcc -O2 -g kernels.c -o old
    sed -i s/4242/5353/ kernels.c && gcc -O2 -g kernels.c -o new`);
  await s.open("new --baseline old", "function=volume");
  await s.sees("5352");
  await s.page.keyboard.press("d");
  const after = await s.sees("5352", ".is-changed");
  await eventually(() => after.locator(".is-changed-token").allTextContents(), ["5352"]);
  const before = s.page.locator(".side-before .is-changed", { hasText: "4241" });
  assert.equal((await before.boundingBox())?.y, (await after.boundingBox())?.y);
  await s.treeItem("pick").click();
  await s.page.getByText("No differences").waitFor();
});

browserTest("compare: a pin outlasts a reload, other functions and many listings", async (s) => {
  await s.open("kernels.c --compiler gcc", "function=volume&vs=pinned");
  await eventually(() => verdict(s), "No differences");
  s.shell("sed -i s/4242/5353/ kernels.c");
  await eventually(() => verdict(s), "1 changed");
  await s.showView("IL");
  await s.page.getByText("this view was not pinned").waitFor();
  assert.equal(await s.page.locator(".verdict").count(), 0);
  await s.showView("Assembly");
  await s.treeItem("pick").click();
  await s.sees(/^pick/);
  // More than the server keeps.
  const api = s.page.url().replace(/\?(token=\w+).*/, "api/listing?$1&function=pick");
  s.shell(`curl -sSf '${api}&again=[1-40]' >/dev/null`);
  await s.treeItem("volume").click();
  await s.page.reload();
  await leftRow(s, "4241").waitFor();
  assert.match((await headings(s)).join(), /^Pinned at [\d:]+ · gcc,Now · gcc$/);
  await s.press("Pin again");
  await eventually(() => verdict(s), "No differences");
});

browserTest("compare: each side has its options, its loops' summaries and cycles", async (s) => {
  const query = "function=add_rows&vs=options&vs-opt=1&opt=3&cpu=avx2&mca=on";
  await s.visit("kernels.c --compiler gcc", query);
  await eventually(() => headings(s), ["gcc · -O1", "gcc · avx2 · -O3"]);
  for (const text of ["; loop:", /\d cycles/]) {
    await leftRow(s, text).waitFor();
    await s.sees(text);
  }
  const count = (side: string) =>
    s.page.locator(`${side} .cm-content`).evaluate((it) => it.scrollHeight);
  assert.equal(await count(".side-before"), await count(".side-after"));
});

const EDIT = `sed -i 's/4242/5353/; s/ pick(/ choose(/' kernels.c`;

async function checkChanges(s: Session, sides: RegExp): Promise<void> {
  const marked = (kind: string) =>
    s.page.locator(`.tree-row:has(.is-${kind}) .tree-label`).allTextContents();
  await eventually(() => marked("changed"), ["volume", "volume"]);
  assert.deepEqual(await marked("added"), ["choose", "choose"]);
  assert.deepEqual(await marked("removed"), ["pick"]);
  await s.treeItem("volume").click();
  await leftRow(s, "4241").waitFor();
  assert.match((await headings(s)).join(), sides);
  await s.treeItem("choose").click();
  await s.page.getByText("This function is new").waitFor();
  await s.treeItem("pick").click();
  await s.page.getByText("This function is gone").waitFor();
  await s.sees(/^pick/);
}

browserTest("compare: the tree marks what changed, came or went since a baseline", async (s) => {
  s.shell(`gcc -O2 -g kernels.c -o old && ${EDIT} && gcc -O2 -g kernels.c -o new`);
  await s.open("new --baseline old");
  await checkChanges(s, /^old,new$/);
});

browserTest("compare: the tree marks what changed, came or went since a commit", async (s) => {
  writeDatabase(s, ["kernels.c", "shapes.cc"]);
  s.shell(`git init -q && git add kernels.c scale.h shapes.cc
    git -c user.name=a -c user.email=a@example.com commit -qm first`);
  await s.open(". --rev HEAD");
  await s.page.getByRole("button", { name: "0 changes" }).waitFor();
  s.shell(EDIT);
  await checkChanges(s, /^HEAD \([0-9a-f]{7}\),Working tree$/);
});

browserTest(
  "compare: a line means the input's function, though the baseline's moved",
  async (s) => {
    s.shell(`printf 'int a(void) { return 1111; }\\nint b(void) { return 2222; }\\n' >two.c
    gcc -O2 -g -c two.c -o old.o && tac two.c >next.c && mv next.c two.c
    gcc -O2 -g -c two.c -o new.o`);
    await s.open("new.o --baseline old.o", "function=two.c:1&vs=baseline");
    await leftRow(s, /^b:/).waitFor();
    assert.equal(await verdict(s), "No differences");
  },
);

browserTest("compare: a source line that has moved is selected only on its own side", async (s) => {
  await s.open("kernels.c --compiler gcc", "function=total&vs=pinned");
  await eventually(() => verdict(s), "No differences");
  // The sum is now on the line that the loop had.
  s.shell("sed -i '1d; s/i < count/i <= count/' kernels.c");
  await s.sees("", ".is-different");
  await (await s.sees("addss")).getByText("addss").click();
  await s.sees("addss", ".is-selected.is-hovered");
  assert.equal(await s.page.locator(".side-before :is(.is-selected, .is-hovered)").count(), 0);
});

browserTest("compare: a value is highlighted only on its own side", async (s) => {
  const write = (file: string, first: string, second: string) =>
    s.shell(`printf '%s\\n' 'define i32 @f(i32 %x) {' '  %${first} = add i32 %x, 1' \\
      '  %${second} = mul i32 %${first}, 3' '  ret i32 %${second}' '}' >${file}`);
  write("old.ll", "a", "b");
  write("new.ll", "b", "a");
  await s.open("new.ll --baseline old.ll", "function=f&vs=baseline");
  await leftRow(s, "ret").waitFor();
  await (await s.sees("ret")).getByText("%a").click();
  await s.sees("mul", ":has(.is-definition)");
  assert.equal(await s.page.locator(".side-before .is-related").count(), 0);
});
