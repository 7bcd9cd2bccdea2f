import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, startHearth } from "../support/index.ts";

test("the paths, line numbers and ops that the manual names are there", async () => {
  // The manual's issues are examples, and the checkout's real forge is not to be asked about them.
  const server = createServer((_request, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const nowhere = { kind: "gitea", apiURL: `http://127.0.0.1:${server.address().port}` };
  const h = await startHearth({ config: { forges: { "github.com": nowhere, "gitlab.com": nowhere } } });
  const pages = readdirSync(`${ROOT}/docs`, { recursive: true }).filter((path) => path.endsWith(".md"));
  const paths = ["README.md", "AGENTS.md", ...pages.map((page) => `docs/${page}`)];
  const calls = paths.map((path) => ({ tool: "claims", input: { path } }));
  const { results } = await (await h.connect()).call("tools/run", { cwd: ROOT, calls });
  expect(results.filter(({ ok }) => !ok).map(({ text }) => text)).toEqual([]);
  expect(results[0].text).toMatch(/^[1-9]\d* hold/);
});
