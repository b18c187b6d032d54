/** Themes, sizes and narrow windows. */
import assert from "node:assert/strict";
import { eventually } from "./session";
import { browserTest } from "./suite";

/** Runs in the page. The texts whose contrast with what is behind them is under WCAG's 4.5. */
function faintTexts(): string[] {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!canvas) return ["no canvas to mix colours on"];
  const luminance = (layers: string[]) => {
    for (const layer of layers) Object.assign(canvas, { fillStyle: layer }).fillRect(0, 0, 1, 1);
    const [r = 0, g = 0, b = 0] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (byte) =>
      byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node: Element | null): string[] =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  return [...document.querySelectorAll(".app *")].flatMap((node) => {
    if (node.children.length || !node.textContent?.trim() || !node.checkVisibility()) return [];
    const [text, ground] = [luminance([getComputedStyle(node).color]), luminance(behind(node))];
    const contrast = Math.max(text / ground, ground / text);
    return contrast < 4.5 ? [`${node.className} ${node.textContent} ${contrast.toFixed(2)}`] : [];
  });
}

browserTest("both themes are readable, and choices outlast the server", async (s) => {
  const { page } = s;
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await s.visit("kernels.c --compiler gcc", "function=total&opt=3");
  await s.sourceLine("sum += scaled").click();
  await s.sees("mulps", ".is-selected");
  const light = await ground();
  assert.deepEqual(await page.evaluate(faintTexts), []);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await ground(), light);
  assert.deepEqual(await page.evaluate(faintTexts), []);

  await s.press("Theme: system");
  await page.getByLabel("Font").selectOption("20");
  await page.keyboard.press("+");
  await s.visit("kernels.c");
  assert.equal(
    await (await s.sees(/^main/)).evaluate((it) => getComputedStyle(it).fontSize),
    "20px",
  );
  assert.equal(await ground(), light);
});

browserTest("splitters drag, and a narrow window loses no control", async (s) => {
  const { page } = s;
  await s.visit("kernels.c");
  await s.sees(/^main/);
  await page.getByLabel("Width of the sidebar").hover({ force: true });
  await page.mouse.down();
  await page.mouse.move(400, 300);
  await page.mouse.up();
  await eventually(async () => (await page.locator(".sidebar").boundingBox())?.width, 400);

  await page.setViewportSize({ width: 480, height: 800 });
  for (const control of await page.locator(".top .button").all()) {
    const box = await control.boundingBox();
    assert(box && box.x >= 0 && box.x + box.width <= 480);
  }
  await s.press("Functions and trace");
  await s.treeItem("pick").click();
  await s.sees(/^pick/);
  assert(await page.locator(".sidebar").isHidden());
});
