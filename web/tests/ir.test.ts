/** LLVM IR, MLIR and GIMPLE are as live as assembly. */
import assert from "node:assert/strict";
import { eventually } from "./session";
import { browserTest } from "./suite";

browserTest("IR: both edges of a branch have arrows, and instructions are described", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler clang-22", "function=total&view=ir-opt&opt=1");
  const branch = await s.sees("br i1");
  await branch.locator(".token-label").first().waitFor();
  const labels = await branch.locator(".token-label").allTextContents();
  const [taken = "", other = ""] = labels.map((label) => `${label.slice(1)}:`);
  await branch.getByText("br", { exact: true }).click();
  await s.sees(taken, ".is-arrow-end");
  await s.sees(other, ".is-arrow-end");
  await page.keyboard.press("Shift+Enter");
  await s.sees(other, ".is-cursor");

  await (await s.sees("getelementptr")).getByText("getelementptr").hover();
  await page.locator(".instruction-tip", { hasText: "reads no memory" }).waitFor();
});

browserTest("IR: GIMPLE's values light, and its gotos lead on", async (s) => {
  await s.visit("kernels.c --compiler gcc", "function=total&view=ir");
  await (await s.sees(/sum_\d+ = _\d+ \+ sum_\d+;/))
    .getByText(/^sum_\d+$/)
    .last()
    .click();
  await s.sees(/# sum_\d+ = PHI/, ":has(.is-definition)");
  const label = (await s.sees("goto <bb")).locator(".is-link");
  const name = await label.textContent();
  await label.click();
  await s.sees(`${name} :`, ".is-cursor");
});

browserTest("IR: saved MLIR has its name, its own controls, and calls that open", async (s) => {
  const { page } = s;
  await s.visit("sum.mlir", "function=sum");
  await s.sees("scf.for");
  const tabs = page.getByRole("tablist", { name: "Views" }).locator(".tab-title");
  assert.deepEqual(await tabs.allTextContents(), ["MLIR"]);
  await s.treeItem("sum.mlir").waitFor();
  assert.equal(await page.locator(".toolbar :disabled, .legend").count(), 0);
  await (await s.sees("func.call")).locator(".is-link").click();
  await s.sees("arith.mulf");
  assert.equal(await s.rows("scf.for").count(), 0);

  await s.visit("sum.mlir");
  await (await s.sees("func.call")).locator(".is-link").click();
  await s.sees("func.func @square", ".is-cursor");
});

browserTest("IR: a region folds by itself, inside another", async (s) => {
  const { keyboard } = s.page;
  const drawn = async () =>
    (await s.page.locator(".listing .token-instruction").allTextContents()).filter((name) =>
      /call|negf|addf/.test(name),
    );
  await s.visit("sum.mlir", "function=sum");
  await (await s.sees("func.call")).getByText("func.call").click();
  await keyboard.press("z");
  await eventually(drawn, ["arith.negf", "arith.addf"]);
  await s.sees("scf.if", ".is-cursor");
  await keyboard.press("k");
  await keyboard.press("z");
  await eventually(drawn, []);
  await s.sees("return %total");
  await keyboard.press("z");
  await eventually(drawn, ["arith.negf", "arith.addf"]);
});
