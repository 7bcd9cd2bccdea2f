// The real gh and glab, each with a token in its own config file, and a forge on loopback that notes what it is sent.
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startHearth } from "../support/index.ts";
import { programPath } from "./servers.ts";

const ghFiles = (host) => ({
  "gh/config.yml": 'version: "1"\n',
  "gh/hosts.yml": `"${host}":\n  user: dev\n  oauth_token: held-token\n  users:\n    dev:\n      oauth_token: held-token\n`,
});
const glabFiles = (host) => ({
  "glab-cli/config.yml": `check_update: false\ntelemetry: false\nhosts:\n  "${host}":\n    token: held-token\n`,
});

test.each([
  ["gh", "github", ghFiles],
  ["glab", "gitlab", glabFiles],
])("the token that %s holds goes to its host, and none to another", async (program, kind, filesFor) => {
  const sent = {};
  const startForge = async () => {
    const server = createServer((request, response) => {
      sent[request.headers.host] = request.headers.authorization ?? "nothing";
      response.writeHead(401).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return `127.0.0.1:${server.address().port}`;
  };
  const [held, other] = [await startForge(), await startForge()];
  const h = await startHearth({
    config: { forges: Object.fromEntries([held, other].map((host) => [host, { kind, apiURL: `http://${host}/api` }])) },
    env: {
      PATH: [programPath(program), process.execPath].map(dirname).concat("/usr/bin", "/bin").join(delimiter),
      ...{ GH_TOKEN: "stray", GH_ENTERPRISE_TOKEN: "stray", GITLAB_TOKEN: "stray" },
      ...{ DO_NOT_TRACK: "1", GH_NO_UPDATE_NOTIFIER: "1" },
    },
  });
  for (const [name, content] of Object.entries(filesFor(held))) {
    h.write({ [`${h.userHome}/.config/${name}`]: content });
    chmodSync(`${h.userHome}/.config/${name}`, 0o600);
  }
  const issueOn = async (host) => (await h.cli(["batch", `repo:${host}/dev/app`, "issue:1"])).stdout;
  expect(await issueOn(held)).toContain(`the token from ${program}`);
  expect(await issueOn(other)).toContain("has no token");
  expect(sent).toEqual({ [held]: "Bearer held-token", [other]: "nothing" });
});
