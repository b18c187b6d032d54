/** The page keeps the user's place through Back, tabs, edits and reloads. */
import assert from "node:assert/strict";
import { areInSight, eventually, type Session } from "./session";
import { browserTest } from "./suite";

/** Two functions that are each several screens long, in source and in code. */
function writeLongFunctions(s: Session): void {
  s.shell(`{ echo 'void note(int); void stop(const char *);'
    for name in first:1000 second:2000; do
      echo "void \${name%:*}(int skip) {"
      echo '    if (__builtin_expect(skip, 0)) goto end;'
      seq -f '    note(%.0f);' $((\${name#*:} + 1)) $((\${name#*:} + 90))
      echo 'end: stop("the end"); note(7); }'
    done; } >long.c`);
}

/** The text of the line at the top of a pane, which is `.source` or `.side-after`. */
function topLine(s: Session, pane: string): Promise<string | undefined> {
  return s.page.locator(`${pane} .cm-scroller`).evaluate((scroller) => {
    const { top } = scroller.getBoundingClientRect();
    const lines = Array.from(scroller.querySelectorAll(".cm-line"));
    return lines.find((line) => line.getBoundingClientRect().bottom > top + 3)?.textContent?.trim();
  });
}

async function scrollTo(s: Session, pane: string, top: number): Promise<void> {
  await s.page.locator(`${pane} .cm-scroller`).evaluate(async (scroller, wanted) => {
    for (let frame = 0; frame < 6; frame++) {
      scroller.scrollTop = wanted;
      await new Promise(requestAnimationFrame);
    }
  }, top);
}

async function placeOf(s: Session) {
  return {
    listing: await topLine(s, ".side-after"),
    source: await topLine(s, ".source"),
    cursor: await s.rows("", ".is-cursor").allTextContents(),
  };
}

async function isInSight(s: Session, text: string | RegExp): Promise<boolean> {
  const row = await (await s.sees(text, ".is-cursor")).boundingBox();
  const pane = await s.page.locator(".side-after").boundingBox();
  return Boolean(row && pane && row.y >= pane.y && row.y < pane.y + pane.height);
}

/** Scrolls the source to a line, and selects its code. */
async function selectCall(s: Session, argument: number) {
  await s.sourceLine("note(").first().waitFor();
  const line = (argument % 1000) + (argument > 2000 ? 93 : 0);
  await scrollTo(s, ".source", (line - 10) * 20);
  await s.sourceLine(`note(${argument})`).click();
  await eventually(() => isInSight(s, ""), true);
  return placeOf(s);
}

browserTest("place: each entry of the history has its own, also after a reload", async (s) => {
  const { page } = s;
  writeLongFunctions(s);
  await s.open("long.c --compiler gcc", "function=second");
  await s.treeItem("first").click();
  await s.sees(/^first/);
  const early = await selectCall(s, 1040);
  await s.treeItem("second").click();
  await s.sees(/^second/);
  const other = await selectCall(s, 2060);
  await s.treeItem("first").click();
  await s.sees(/^first/);
  const late = await selectCall(s, 1080);
  for (const [step, place] of [
    ["goBack", other],
    ["goBack", early],
    ["goForward", other],
    ["reload", other],
    ["goForward", late],
  ] as const) {
    await page[step]();
    await eventually(() => placeOf(s), place);
  }
});

browserTest("place: Back returns from a branch, and restores the folds", async (s) => {
  const { page } = s;
  writeLongFunctions(s);
  await s.open("long.c --compiler gcc", "function=first");
  await (await s.sees(/\bjne\b/)).locator(".is-link").last().click();
  await eventually(() => isInSight(s, /^\.L\d+:/), true);
  await page.goBack();
  await eventually(() => isInSight(s, /\bjne\b/), true);

  const folds = () => page.locator(".fold-placeholder").count();
  await page.keyboard.press("Z");
  await page.keyboard.press("Z");
  await page.locator(".fold-placeholder").first().waitFor();
  const folded = await folds();
  await s.treeItem("second").click();
  await s.sees("2001");
  await page.goBack();
  await s.sees(/^first/);
  await eventually(folds, folded);
  assert.equal(await s.rows("1005").count(), 0);
});

browserTest("place: another tab or display mode stays on the same code", async (s) => {
  writeLongFunctions(s);
  await s.open("long.c --compiler clang-22", "function=first");
  await selectCall(s, 1070);
  await (await s.sees(/edi, 1070/)).click({ position: { x: 2, y: 5 } });
  for (const [tab, code] of [
    ["IR (optimised)", /note\(i32.* 1070\)/],
    ["Machine code", /edi, (1070|0x42e)/],
    ["Assembly", /edi, 1070/],
  ] as const) {
    await s.showView(tab);
    await eventually(() => isInSight(s, code), true);
  }
  await s.page.keyboard.press("Escape");
  await s.choose("Display", "plain full");
  await s.sees(".loc");
  await s.sees(/edi, 106\d/);
});

browserTest("place: the source follows its function through an edit", async (s) => {
  writeLongFunctions(s);
  await s.open("long.c --compiler gcc", "function=second");
  const { source } = await selectCall(s, 2050);
  s.shell("(seq -f '// line %.0f' 70; sed s/2051/4444/ long.c) >new.c && mv new.c long.c");
  await s.sourceLine("4444").waitFor();
  await eventually(() => topLine(s, ".source"), source);
  await s.sourceLine("note(2050)", ".is-selected").waitFor();
  await s.sees("2050", ".is-selected");
});

browserTest("place: a double click in the source selects a word", async (s) => {
  await s.visit("kernels.c", "function=volume");
  await s.sees("4241");
  await s.sourceLine("int table[8]").dblclick({ position: { x: 60, y: 8 } });
  assert.equal(await s.page.evaluate(() => String(getSelection())), "table");
  assert.equal(s.setting("function"), "volume");
  await s.sees("4241");
});

browserTest("place: a line of another function is offered, and a miss loses nothing", async (s) => {
  await s.visit("kernels.c", "function=volume");
  await s.sourceLine("int table[8]").click();
  await s.press("Open line 36");
  await s.page.getByText("Line 36 has no code").waitFor();
  await s.sees("4241");
  await s.sourceLine("return table[i]").click();
  await s.press("Open line 39");
  await s.sees(/^pick/);
});

browserTest("place: a line has no code only until the options give it some", async (s) => {
  s.shell(`printf '%s\\n' 'int first(void) { return 1; }' '' 'static int unused(void)' \\
    '{ return 9999; }' >unused.c`);
  await s.open("unused.c --compiler gcc", "function=first");
  await s.sourceLine("9999").click();
  await s.press("Open line 4");
  await s.page.getByText("Line 4 has no code").waitFor();
  await s.choose("Optimise", "0");
  await s.press("Open line 4");
  await s.sees("9999");
});

browserTest("place: a header that is missing keeps the pane, and the way back", async (s) => {
  s.shell("gcc -O2 -g kernels.c -o program && rm scale.h");
  await s.open("program", "function=total");
  await (await s.sees("mulss")).getByText("mulss").click();
  await s.press("scaled scale.h:2");
  await s.page.locator(".source-pane").getByText("scale.h is not on this machine").waitFor();
  await s.press("Back to kernels.c");
  await s.sourceLine("sum += scaled").waitFor();
});

browserTest("place: a second click on a box goes there again", async (s) => {
  s.shell(`gcc -O2 -g -fno-omit-frame-pointer kernels.c -o program
    perf record -q -N -e cpu-clock -g -o perf.data ./program`);
  await s.page.setViewportSize({ width: 1440, height: 420 });
  await s.open("program --profile perf.data");
  const box = s.page.locator(".flame-box", { hasText: /^total$/ }).last();
  // The flame graph has room for two rows, and scrolls to the function on show.
  await eventually(() => areInSight(box), true);
  await box.click();
  const hottest = await (await s.sees("", ".is-cursor")).textContent();
  await s.page.keyboard.press("g");
  await s.sees(/^total/, ".is-cursor");
  await box.click();
  await eventually(() => s.rows("", ".is-cursor").textContent(), hottest);
});
