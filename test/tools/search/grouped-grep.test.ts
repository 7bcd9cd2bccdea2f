import { expect, test } from "vitest";
import { call, startSession } from "../../support/index.ts";

test("a model's grep names each file once", async () => {
  const { model, session } = await startSession({ files: { a: "one\nneedle\nthree\n", b: "needle\n" } });
  model.script(call("grep", { pattern: "needle", context: 1 }), "Done.");
  await session.send("Search.");
  expect(model.lastRequest.lastResults[0].text).toBe("==> a <==\n1-one\n2:needle\n3-three\nb:1:needle");
});
