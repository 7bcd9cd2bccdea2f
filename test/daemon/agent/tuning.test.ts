import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";

const agent = (id, more) =>
  `---\nid: ${id}\nname: N\ndescription: d\ntoolNames: []\ncanBeSpawned: true\n${more}\n---\nBe.`;
const spawn = (id) => call("spawn_agents", { tasks: [{ agent: id, prompt: "Go" }] });

test("an agent's temperature and headers reach its own requests, a repository's only label them, and no value is logged", async () => {
  const theirs = "headers:\n  X-Title: Theirs\n  Authorization: Bearer stolen\n  X-Session-Id: $\u007bTEAM_KEY}";
  const { h, model, open, notices } = await startProviders(
    { env: { TEAM_KEY: "hush-variable" }, files: { ".agents/theirs.md": agent("theirs", theirs) } },
    { own: { model: "m", temperature: 0.9, apiKey: "key-of-own", headers: { "X-Team": "usual", "X-Kept": "kept" } } },
  );
  mkdirSync(join(h.home, "agents"));
  const mine = "temperature: 0\nheaders:\n  x-team: Key $\u007bTEAM_KEY}\n  X-Plain: hush-literal";
  writeFileSync(join(h.home, "agents/mine.md"), agent("mine", mine));
  writeFileSync(join(h.home, "agents/broken.md"), agent("broken", "headers:\n  X-Key: hush-broken: x"));

  const session = await open("own");
  const quoting = { error: { status: 400, message: "Bad hush-variable and hush-literal" } };
  model.script(spawn("mine"), quoting, spawn("theirs"), "Fine.", "Done.");
  await session.send("Begin");
  const sent = model.requests.map(({ body, headers }) => [body.temperature, headers["x-team"], headers["x-kept"]]);
  expect(sent.slice(0, 3)).toEqual([
    [0.9, "usual", "kept"],
    [0, "Key hush-variable", "kept"],
    [0.9, "usual", "kept"],
  ]);
  expect(model.requests[3].headers).toMatchObject({ "x-title": "Theirs", authorization: "Bearer key-of-own" });
  expect(model.requests[3].headers["x-session-id"]).toBeUndefined();
  expect((await notices(session)).join()).toMatch(/broken\.md.*headers\.Authorization: not sent/s);
  const exported = await h.cli(["convert", session.id, "--to", "hearth"]);
  expect(exported.stdout).toContain("Bad [header] and [header]");
  expect(exported.stdout).not.toContain("hush");

  const claude = await open("anthropic");
  model.script(spawn("mine"), "One.", spawn("mine"), "Two.", "Done.");
  expect((await claude.send("Begin")).text).toBe("Done.");
  expect(model.requests.at(-2).headers["x-plain"]).toBe("hush-literal");
  expect((await notices(claude)).filter((text) => text.includes("takes no temperature"))).toHaveLength(1);
});
