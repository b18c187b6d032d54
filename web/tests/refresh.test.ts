/** Following changes to the files, and replies that come late or never. */
import assert from "node:assert/strict";
import { eventually } from "./session";
import { browserTest } from "./suite";

browserTest("an edit refreshes the view, and an error keeps the last good one", async (s) => {
  await s.open("kernels.c", "function=volume");
  await s.sees("4241");
  s.shell("sed -i s/4242/5353/ kernels.c");
  await s.sees("5352");
  await s.sourceLine("5353").waitFor();

  s.shell("sed -i s/5353/undeclared/ kernels.c");
  const alert = s.page.getByRole("alert");
  await alert.getByText(/kernels\.c:23:.*undeclared/).waitFor();
  await alert.getByText("Stale").waitFor();
  await s.sees("5352");

  s.shell(
    "sed -i s/undeclared/6464/ kernels.c && echo 'int fresh(void) { return 1; }' >>kernels.c",
  );
  await s.sees("6463");
  await s.treeItem("fresh").waitFor();
  assert.equal(await alert.count(), 0);
});

browserTest("a relink refreshes the view, and a stopped server is noticed", async (s) => {
  s.shell("gcc -O2 -g kernels.c -o program");
  await s.open("program", "function=volume");
  await s.sees("4241");
  s.shell("sed -i s/4242/5353/ kernels.c && gcc -O2 -g kernels.c -o program");
  await s.sees("5352");
  await s.stopServer();
  await s.page.getByRole("alert").getByText("The server has stopped").waitFor();
});

browserTest("a late reply never replaces a newer one", async (s) => {
  await s.visit("kernels.c", "function=main");
  await s.sees(/^main/);
  const late = new Promise<() => Promise<void>>((hold) => {
    void s.page.route(/api\/listing\?identity=total/, async (route) => {
      const response = await route.fetch();
      hold(() => route.fulfill({ response }));
    });
  });
  await s.treeItem("total").click();
  const deliver = await late;
  await s.treeItem("pick").click();
  await s.sees(/^pick/);
  await deliver();
  await s.page.waitForResponse(/api\/generation/);
  await s.page.waitForResponse(/api\/generation/);
  await eventually(() => s.rows(/^pick: +kernels/).count(), 1);
});
