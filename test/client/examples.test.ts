import { mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { CLI, call, hasProgram, ROOT, startHearth } from "../support/index.ts";

async function startWithExample(name) {
  const h = await startHearth();
  mkdirSync(h.path("../bin"));
  symlinkSync(CLI, h.path("../bin/hearth"));
  const env = { PATH: [h.path("../bin"), h.env.PATH].join(delimiter) };
  return { h, run: (args, stdin?) => h.spawn(join(ROOT, "client/examples", name), args, { env, stdin }).finished };
}

test.skipIf(!hasProgram("python3"))("the Python client runs a turn and approves its edit", async () => {
  const { h, run } = await startWithExample("client.py");
  h.model.script(call("write_file", { path: "a.txt", content: "é\n" }), "Written\u2028é.");
  expect(await run(["write", "it"], "y\n")).toMatchObject({
    code: 0,
    stdout: "Written\\u2028é.\n",
    stderr: expect.stringContaining("+é"),
  });
  expect(h.read("a.txt")).toBe("é\n");
});

test.skipIf(!hasProgram("socat") || !hasProgram("jq"))(
  "the socat script prints the reply, and fails when the turn does",
  async () => {
    const { h, run } = await startWithExample("prompt.sh");
    h.model.script(call("list_dir"), "Empty.", { error: { status: 402 } });
    expect(await run(['what is "here"?'])).toMatchObject({ code: 0, stdout: "Empty.\n" });
    expect(h.model.lastRequest.userTexts).toEqual(['what is "here"?']);
    expect(await run(["again"])).toMatchObject({ code: 1, stderr: expect.stringContaining("402") });
  },
);
