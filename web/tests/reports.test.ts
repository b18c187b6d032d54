/** Variables, layouts, experiments and sizes. */
import assert from "node:assert/strict";
import { eventually, type Session } from "./session";
import { browserTest } from "./suite";

const INPUT = "particles.c --compiler gcc";

function name(s: Session, text: string) {
  return s.page.locator(".name-column").getByText(text, { exact: true }).first();
}

const litLines = (s: Session) =>
  s.page.locator(".source .cm-line:has(.is-variable)").allTextContents();

browserTest(
  "a variable is lit in the source and in its registers, but not its namesake",
  async (s) => {
    await s.visit(INPUT, "function=count_hits");
    await name(s, "total").click();
    await s.sourceLine("return total").locator(".is-variable").waitFor();
    await s
      .rows(/^ +add/)
      .locator(".is-variable")
      .first()
      .waitFor();
    await s.page.locator(".stay.is-new", { hasText: /^r/ }).first().waitFor();

    await s.page.locator(".name-column").getByText("i", { exact: true }).last().click();
    await eventually(async () => (await litLines(s)).map((it) => it.includes("another i")), [true]);
    await s.page.keyboard.press("Escape");
    await eventually(() => litLines(s), []);
  },
);

browserTest("in a comparison, a variable is lit only on its own side", async (s) => {
  await s.page.setViewportSize({ width: 1920, height: 700 });
  await s.visit(INPUT, "function=escape&vs=options");
  for (const [side, other] of [
    [".side-before", ".side-after"],
    [".side-after", ".side-before"],
  ]) {
    await s.page.locator(`${side} .token-variables`, { hasText: /^&counter$/ }).click();
    await s.page.locator(`${side} .is-variable`).first().waitFor();
    await eventually(() => s.page.locator(`${other} :is(.is-variable, .stay)`).count(), 0);
  }
});

browserTest("a variable is lit on the stack", async (s) => {
  await s.visit(INPUT, "function=escape");
  await name(s, "counter").click();
  await s.rows().locator(".is-variable", { hasText: "rsp" }).first().waitFor();
  await s.page.getByRole("toolbar", { name: "Variable" }).getByText("stack").waitFor();
});

browserTest("in a narrow pane the names stay in the rows, and hide no operand", async (s) => {
  await s.visit(INPUT, "function=escape");
  await name(s, "counter").waitFor();
  await s.page.setViewportSize({ width: 1024, height: 700 });
  await s.page.locator(".has-name-column").waitFor({ state: "detached" });
  await s.page.locator(".token-variables", { hasText: /^&counter$/ }).click();
  await s.sourceLine("return counter").locator(".is-variable").waitFor();
  await s.page.keyboard.press("v");
  await s.page.locator(".has-name-column").waitFor();
});

browserTest("a member opens its struct's layout", async (s) => {
  await s.visit(INPUT, "function=count_hits");
  await s.page.locator(".member-name", { hasText: "hits" }).first().click();
  const panel = s.page.getByRole("region", { name: "Layout" });
  await panel.getByText("88 bytes, 2 cache lines, 1 hole").waitFor();
  const cells = await panel.locator("tr[aria-current=true] td").allTextContents();
  assert.deepEqual(cells.slice(0, 4), ["80", "4", "hits", "int"]);
});

browserTest("a scalar loop's experiments can be cancelled, and open as comparisons", async (s) => {
  await s.visit(INPUT, "function=sum");
  await s.page.route(/experiments=on/, () => {}, { times: 1 });
  await s.press("Why scalar?");
  const panel = s.page.getByRole("region", { name: "Why" });
  await panel.locator(".why-causes code", { hasText: "result" }).waitFor();
  await panel.getByRole("progressbar").waitFor();
  await s.press("Cancel");
  await s.press("Run the experiments");
  const working = panel.locator("tr:has(.is-working) button").first();
  const change = (await working.textContent()) ?? "";
  await working.click();
  await s.sees("addps");
  await s.page.locator(".side-headings", { hasText: change }).waitFor();
  assert.equal(await s.page.locator(".side-before .cm-line", { hasText: "addps" }).count(), 0);

  assert.equal(await panel.getByText("have changed since").count(), 0);
  await s.choose("Optimise", "1");
  await eventually(async () => s.setting("experiment"), null);
  await panel.getByText("The options have changed since this was found").waitFor();
});

browserTest("the treemap's areas are the functions' bytes, and a box opens its code", async (s) => {
  s.shell("gcc -O2 -g -c particles.c");
  const symbols = s.shell("nm -S --defined-only particles.o").trim().split("\n");
  const bytesOf = (symbol: string) =>
    Number.parseInt(symbols.find((line) => line.endsWith(` ${symbol}`))?.split(" ")[1] ?? "", 16);
  await s.open("particles.o", "function=sum");
  await s.press("Size");
  const box = (text: string) => s.page.locator(".size-box", { hasText: text });
  const areaOf = async (text: string) => {
    const { width = 0, height = 0 } = (await box(text).boundingBox()) ?? {};
    return width * height;
  };
  const ratio = (await areaOf("count_hits")) / (await areaOf("escape"));
  assert(Math.abs(ratio / (bytesOf("count_hits") / bytesOf("escape")) - 1) < 0.02);
  await box("escape").click();
  await s.sees(/^escape/);
});

browserTest("the treemap says when a file has more bytes than its boxes", async (s) => {
  s.shell(`seq -f 'char byte%.0f = 1;' 3100 >many.c && gcc -g -c many.c`);
  await s.open("many.o");
  await s.press("Size");
  await s.page.getByLabel("By", { exact: true }).selectOption("data");
  await s.page.locator(".size-box", { hasText: "[100 more]" }).waitFor();
  assert.equal(await s.page.locator(".size-heading").textContent(), "many.c ≥ 3,000 B");
});
