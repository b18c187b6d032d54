/** Reading a listing. */
import assert from "node:assert/strict";
import { eventually } from "./session";
import { browserTest, everyBrowserTest } from "./suite";

everyBrowserTest(
  "find a function, change the CPU, follow the vector loop, and copy it",
  async (s) => {
    const { page } = s;
    await s.visit("kernels.c --compiler gcc");
    await s.sees(/^main/);
    await page.keyboard.press("f");
    await page.keyboard.type("ADD_R");
    await eventually(() => page.locator(".tree-function").count(), 1);
    await page.keyboard.press("Enter");
    await s.sees(/^add_rows/);
    assert.equal(await s.rows("ymm").count(), 0);

    await s.choose("CPU", "avx2");
    await s.choose("Optimise", "3");
    const add = await s.sees(/vpaddd +ymm/);
    await s.sees(/loop: .*1 packed.*256-bit/);
    await add.locator(".token-packed").hover();
    await page
      .locator(".instruction-tip", { hasText: /add/i })
      .getByText("packed")
      .last()
      .waitFor();

    const label = (await (await s.sees(/jne +\.L/)).locator(".token-label").textContent()) ?? "";
    await page.locator(".arrow-gutter .arrow.is-loop").nth(2).waitFor({ state: "attached" });
    const box = await page.locator(".arrow-gutter .arrow.is-loop").nth(2).boundingBox();
    assert(box);
    await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
    await s.sees(`${label}:`, ".is-arrow-end");
    await page.mouse.down();
    await page.mouse.up();
    await s.sees(`${label}:`, ".is-cursor");

    await s.press("Copy");
    const copied = () => page.evaluate(() => navigator.clipboard.readText());
    const drawn = (await s.rows().allTextContents()).slice(0, 20);
    await eventually(async () => (await copied()).split("\n").slice(0, 20), drawn);
  },
);

everyBrowserTest("source and listing show each other, through inlined calls", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler gcc", "function=total");
  const multiply = await s.sees("mulss");
  const tint = (await multiply.getAttribute("class"))?.match(/tint-\d/)?.[0];
  assert(tint);
  await s.sourceLine("sum += scaled").hover();
  await s.sees("mulss", ".is-hovered");
  await s.sourceLine("sum += scaled", `.${tint}`).waitFor();
  assert.equal(await s.rows(/^ +ret/, ".is-hovered").count(), 0);

  await multiply.getByText("mulss").click();
  await s.sourceLine("sum += scaled", ".is-selected").waitFor();
  const chain = page.getByRole("navigation", { name: "Inlined calls" }).getByRole("button");
  assert.deepEqual(await chain.allTextContents(), ["total kernels.c:17", "scaled scale.h:2"]);
  await chain.last().click();
  await s.sourceLine("value * 1.5f", ".is-selected").waitFor();
  await s.press("Back to kernels.c");
  await s.sourceLine("sum += scaled").waitFor();
});

browserTest("registers light by family, blocks fold, and the search counts", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler gcc", "function=total");
  await (await s.sees(/test +esi/)).getByText("esi").first().click();
  const lit = async () => [...new Set(await page.locator(".is-related").allTextContents())].sort();
  await eventually(lit, ["esi", "rsi"]);

  await (await s.sees(/^\.LC\d+:.*⋯/)).locator(".fold-placeholder").click();
  await s.sees(/^ +\.long +1069547520/);
  await s.rows("mulss").click({ position: { x: 4, y: 4 } });
  await page.keyboard.press("z");
  await eventually(() => s.rows("mulss").count(), 0);

  await page.keyboard.press("Control+f");
  await page.getByLabel("Search the listing", { exact: true }).fill("(MUL|add)ss");
  const count = () => page.locator(".search-count").textContent();
  await eventually(count, "No matches");
  await s.press(".*");
  await eventually(count, "1 of 2");
  await s.sees("mulss");
  await s.press("Next match");
  await eventually(() => page.locator(".match.is-current").allTextContents(), ["addss"]);
  await page.getByLabel("Search the listing", { exact: true }).fill("(");
  await eventually(count, "Bad pattern");
});

browserTest("every view and display mode shows its own layer", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler clang-22", "function=pick");
  await s.sees(/^pick/);
  await s.press("Safety checks");
  await s.sees(/ud[12]/);
  await s.press("Safety checks");
  await s.treeItem("volume").click();
  await s.choose("Syntax", "att");
  await s.sees(/imull +%edi/);
  await s.choose("Display", "plain full");
  await s.sees(/\.loc\s/);
  assert.equal(await s.rows("return cube").count(), 0);
  await s.choose("Display", "coloured minimal");

  await s.showView("IL");
  await s.sees("FunctionDecl");
  await s.showView("IR (unoptimised)");
  await s.sees(/call .*@cube/);
  await s.showView("Remarks");
  await s.sees(/passed: .*cube.* inlined into/);
  await s.showView("Machine code");
  await s.sees(/ c3 +ret/);

  await s.showView("IR (optimised)");
  await (await s.sees("ret i32")).getByText(/^%/).click();
  await s.sees(/= add .*4241/, ":has(.is-definition)");
  assert.equal(await page.locator(".is-related").count(), 2);

  await s.showView("Passes");
  await (await s.sees(/^; InlinerPass/)).locator(".fold-placeholder").click();
  await s.sees(/^- .*call .*@cube/, ".is-removed");
});

browserTest("markup in a source stays text", async (s) => {
  await s.open("kernels.c", "function=markup");
  await (await s.sees("<img src=x")).locator(".fold-placeholder").click();
  await s.sees("<img src=x onerror=alert(1)>");
  await s.sourceLine("<img src=x onerror=alert(1)>").waitFor();
  s.shell("echo '#error <img src=y>' >>kernels.c");
  await s.page.getByRole("alert").getByText("<img src=y>").waitFor();
  assert.equal(await s.page.locator("img[src]").count(), 0);
});
