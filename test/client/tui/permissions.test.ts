import { expect, test } from "vitest";
import { call } from "../../support/index.ts";
import { startChat } from "./chat.ts";

test("Shift-Tab, /mode and /permissions change what is asked", async () => {
  const { h, model, terminal } = await startChat({ args: ["--mode", "accept-edits"] });
  await terminal.waitFor("before commands, and accepts edits");
  model.script(call("bash", { command: "touch a" }), "Touched.");
  terminal.send("go");
  await terminal.waitFor("p for this project");
  terminal.type("p");
  await terminal.waitFor("Touched.");
  expect((await h.cli(["permissions"])).stdout).toMatch(/allow +exactly\(touch a\) +this project/);
  terminal.type("\x1b[Z");
  await terminal.waitFor("· plan");
  terminal.send("/mode yolo");
  await terminal.waitFor("· yolo");
  terminal.send("/permissions deny bash(git push) --project");
  await terminal.waitFor("Added:");
  expect((await h.cli(["permissions"])).stdout).toMatch(/deny +bash\(git push\) +this project/);
});
