import { createHash, generateKeyPairSync, verify } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Config } from "../../../daemon/config/config.ts";
import { resolveEndpoint } from "../../../daemon/providers/endpoint.ts";
import { secretOf } from "../../support/aws-wire.ts";
import { startClouds } from "../../support/clouds.ts";
import { API_KEY, call, isAlive, startHearth, until, YOLO } from "../../support/index.ts";

const awsKeys = (id) => ({ AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secretOf(id), AWS_REGION: "eu-west-1" });
const awsFile = (name, id) => `[${name}]\naws_access_key_id=${id}\naws_secret_access_key=${secretOf(id)}\n`;
const VERTEX = { CLOUD_ML_REGION: "global", ANTHROPIC_VERTEX_PROJECT_ID: "my-project" };
const ON_VERTEX = "/v1/projects/my-project/locations/global/publishers/anthropic/models/claude-opus-5-6";
const ENVS = {
  bedrock: { ...awsKeys("ANN"), AWS_SESSION_TOKEN: "dummy-secret" },
  vertex: { ...VERTEX, HEARTH_API_KEY: "dummy-secret" },
  foundry: { ANTHROPIC_FOUNDRY_API_KEY: "dummy-secret" },
  azure: { AZURE_OPENAI_API_KEY: "dummy-secret" },
};
const run = (h, provider, env = {}, ...flags) => h.cli(["run", "--provider", provider, ...flags, "go"], { env });
const failure = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });
const DONE = { code: 0, stdout: "Done.\n" };

test.each([
  [
    "bedrock",
    "ANN eu-west-1 bedrock",
    "/model/global.anthropic.claude-opus-5-6/invoke-with-response-stream",
    "aws sso",
  ],
  ["vertex", "Bearer dummy-secret", `${ON_VERTEX}:streamRawPredict`, "gcloud auth"],
  ["foundry", "key dummy-secret", "/anthropic/v1/messages", "az login"],
  ["azure", "key dummy-secret", "/openai/v1/responses", "az login"],
])(
  "%s calls tools, retries, is cancelled, and says what to do when it is refused",
  async (provider, who, path, way) => {
    const { h, model, cloud } = await startClouds({ env: ENVS[provider], files: { "notes.txt": "milk\n" } });
    const hearth = await h.connect();
    const settings = { ...YOLO, provider, webSearch: true, fallbacks: true };
    const session = await hearth.createSession({ cwd: h.project, settings });
    model.script(
      { thinking: "Look first.", ...call("read_file", { path: "notes.txt" }) },
      { error: { status: 429, message: "Slow down" } },
      { text: ["Milk", ", café."] },
    );
    expect(await session.send("go")).toMatchObject({ status: "completed", text: "Milk, café." });
    expect(model.lastRequest.lastResults[0].text).toContain("milk");
    expect(cloud.requests).toMatchObject(Array(3).fill({ who, path }));
    expect(JSON.stringify(cloud.requests)).not.toContain(API_KEY);

    model.script({ text: ["a", "b"], hangAfter: 1 });
    const turn = session.send("again");
    const { closed } = await model.request(3);
    await hearth.call("session/cancel", { sessionId: session.id });
    expect(await turn).toMatchObject({ status: "cancelled" });
    await closed;

    model.script({ error: { status: 403, message: "Not for dummy-secret" } });
    expect((await session.send("once more")).reason).toMatch(new RegExp(`403: Not for \\[key\\].*${way}`, "s"));
    expect(JSON.stringify(await h.events(session.id))).not.toContain("dummy-secret");
    expect(await h.cli(["models", "--provider", provider])).toMatchObject(failure(/has no list of/));
  },
);

test("what is missing is named, with the way out", async () => {
  const { h, cloud } = await startClouds();
  const cases = [
    ["bedrock", { AWS_REGION: "eu-west-1" }, /No AWS credentials.*aws sso login/],
    ["bedrock", { AWS_BEARER_TOKEN_BEDROCK: "t" }, /no region.*AWS_REGION/],
    ["bedrock", { ...awsKeys("ANN"), AWS_REGION: "a.example/" }, /\$AWS_REGION must hold/],
    ["vertex", {}, /no region.*CLOUD_ML_REGION/],
    ["vertex", VERTEX, /No Google credentials.*gcloud auth/],
    ["vertex", { ...VERTEX, GOOGLE_APPLICATION_CREDENTIALS: h.path("gone.json") }, /gone\.json/],
    ["vertex", { CLOUD_ML_REGION: "eu", HEARTH_API_KEY: "t" }, /no project.*ANTHROPIC_VERTEX_PROJECT_ID/],
    ["foundry", { ANTHROPIC_FOUNDRY_BASE_URL: undefined }, /no resource.*ANTHROPIC_FOUNDRY_RESOURCE/],
    ["foundry", { HEARTH_API_KEY: API_KEY }, /No key.*ANTHROPIC_FOUNDRY_API_KEY.*az login/],
    ["azure", { AZURE_OPENAI_ENDPOINT: undefined }, /no resource.*AZURE_OPENAI_ENDPOINT/],
  ];
  for (const [provider, env, said] of cases) expect(await run(h, provider, env)).toMatchObject(failure(said));
  expect(cloud.requests).toEqual([]);
});

describe("bedrock", () => {
  test("each terminal signs as itself, from its own variables and home, and not as the daemon's first", async () => {
    const { h, model, cloud } = await startClouds();
    const home = join(h.scratch, "bob");
    const credentials = join(home, ".aws/credentials");
    h.write({ [credentials]: awsFile("default", "BOB"), [join(home, ".aws/config")]: "[default]\nregion=us-west-2\n" });
    model.respond(() => "Done.");
    const bearer = { AWS_BEARER_TOKEN_BEDROCK: "bearer", AWS_DEFAULT_REGION: "us-east-1" };
    for (const env of [awsKeys("ANN"), { HOME: home }, bearer])
      expect(await run(h, "bedrock", env)).toMatchObject(DONE);
    h.write({ [credentials]: awsFile("default", "ROTATED") });
    await run(h, "bedrock", { HOME: home });
    expect(cloud.requests.map(({ who }) => who)).toEqual([
      "ANN eu-west-1 bedrock",
      "BOB us-west-2 bedrock",
      "Bearer bearer",
      "ROTATED us-west-2 bedrock",
    ]);

    const wrong = await run(h, "bedrock", { ...ENVS.bedrock, AWS_SECRET_ACCESS_KEY: "wrong" });
    expect(wrong).toMatchObject(failure(/signature does not match: \[key\]/));
  });

  test("a profile may use SSO, a role or a program, which is asked again only when it must be", async () => {
    const { h, model, cloud, program } = await startClouds({ env: { AWS_REGION: "eu-west-1" } });
    const keys = `"Version":1,"AccessKeyId":"TOOL","SecretAccessKey":"${secretOf("TOOL")}"`;
    const tool = program("tool", `printf x >> ${h.path("asked")}; echo '{${keys},"Expiration":"'$ENDS'"}'`);
    const start = "http://127.0.0.1/start";
    const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();
    h.write({
      [join(h.userHome, ".aws/credentials")]: awsFile("base", "BASE"),
      [join(h.userHome, ".aws/config")]: [
        `[profile sso]\nsso_start_url=${start}\nsso_region=eu-west-1\nsso_account_id=1\nsso_role_name=dev`,
        "[profile role]\nrole_arn=arn:aws:iam::1:role/dev\nsource_profile=base",
        `[profile tool]\ncredential_process=${tool}`,
      ].join("\n"),
      [join(h.userHome, ".aws/sso/cache", `${createHash("sha1").update(start).digest("hex")}.json`)]: JSON.stringify({
        accessToken: "sso-token",
        expiresAt: inMinutes(60),
      }),
    });
    model.respond(() => "Done.");
    const lasting = { AWS_PROFILE: "tool", ENDS: inMinutes(60) };
    for (const env of [{ AWS_PROFILE: "sso" }, { AWS_PROFILE: "role" }, lasting, lasting])
      expect(await run(h, "bedrock", env)).toMatchObject(DONE);
    expect(cloud.requests.map(({ who }) => who.split(" ")[0])).toEqual(["SSO", "ROLE", "TOOL", "TOOL"]);
    expect(cloud.requests[1].headers["x-amz-security-token"]).toBe("role-session");
    expect(h.read("asked")).toBe("x");

    // An agent could name any program in its own AWS_CONFIG_FILE.
    expect((await h.cli(["a task"], { env: { ...lasting, HEARTH: "1", HEARTH_PROVIDER: "bedrock" } })).stderr).toMatch(
      /an agent may/,
    );
    expect(h.read("asked")).toBe("x");

    model.script({ error: { status: 403, message: "The token was revoked" } });
    await run(h, "bedrock", lasting);
    await run(h, "bedrock", lasting);
    expect(h.read("asked")).toBe("xx");

    h.write({ asked: "" });
    await run(h, "bedrock", { ...lasting, ENDS: inMinutes(1) });
    expect(h.read("asked").length).toBeGreaterThan(1);
  });

  test("a sign-in program that still waits does not outlive the daemon", async () => {
    const { h, program } = await startClouds({ env: { AWS_REGION: "eu-west-1" } });
    const tool = program("tool", `echo $$ > ${h.path("pid")}; exec sleep 300`);
    h.write({ pid: "", [join(h.userHome, ".aws/config")]: `[default]\ncredential_process=${tool}\n` });
    const cli = h.spawnCli(["models", "--provider", "bedrock"]);
    const pid = await until(() => Number(h.read("pid")) || undefined);
    cli.child.kill("SIGKILL");
    await h.killDaemon();
    await expect.poll(() => isAlive(pid), { timeout: 20_000 }).toBe(false);
  });

  test("a request that is too long is compacted and sent again", async () => {
    const { h, model } = await startClouds({ env: awsKeys("ANN") });
    model.script("First. ".repeat(2000), { error: { status: 400, message: "Input is too long for requested model." } });
    model.respond(() => "Done.");
    await run(h, "bedrock");
    expect(await run(h, "bedrock", {}, "-c")).toMatchObject({ ...DONE, stderr: expect.stringMatching(/compact/i) });
  });

  test("an exception in the stream is retried, an older model gets its API version, and the id sets the price", async () => {
    const { h, model, cloud } = await startClouds({ env: awsKeys("ANN") });
    model.script(
      { text: "Half", streamError: { type: "throttlingException", message: "Too many tokens" } },
      { text: "Done.", model: "claude-opus-5-5", usage: { input: 100_000, output: 0 } },
      "Done.",
    );
    const priced = await run(h, "bedrock", {}, "-m", "global.anthropic.claude-opus-5-5");
    expect(priced).toMatchObject({ code: 0, stderr: expect.stringMatching(/Too many tokens.*\$0\.40/s) });
    expect(await run(h, "bedrock", {}, "-m", "us.anthropic.claude-haiku-4-5-20251001-v1:0")).toMatchObject(DONE);
    expect(cloud.requests.slice(1).map(({ body }) => body.anthropic_version)).toEqual([
      "2026-10-21",
      "bedrock-2023-05-31",
    ]);
  });
});

test("vertex takes Google's default credentials from the terminal, and keeps the token", async () => {
  const { h, model, cloud, url } = await startClouds({ env: VERTEX });
  const federated = (name) =>
    JSON.stringify({
      type: "external_account",
      audience: "pool",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${url}/token`,
      credential_source: { file: h.path(name) },
      quota_project_id: "billed",
    });
  const usual = join(h.userHome, ".config/gcloud/application_default_credentials.json");
  h.write({
    ann: "ann",
    bob: "bob",
    [usual]: federated("ann"),
    "bob.json": federated("bob"),
    "bad.json": '{"a": hush}',
  });
  model.respond(() => "Done.");
  for (const env of [{}, { GOOGLE_APPLICATION_CREDENTIALS: "bob.json", PWD: h.project }, {}])
    expect(await run(h, "vertex", env)).toMatchObject(DONE);
  expect(cloud.requests.map(({ who }) => who)).toEqual(["ann", "bob", "ann"].map((name) => `Bearer token-for-${name}`));
  expect(cloud.requests[0].headers["x-goog-user-project"]).toBe("billed");
  expect(cloud.exchanges).toHaveLength(2);

  const broken = await run(h, "vertex", { GOOGLE_APPLICATION_CREDENTIALS: h.path("bad.json") });
  expect(broken).toMatchObject(failure(/No Google credentials/));
  expect(broken.stderr).not.toContain("hush");
});

test("vertex signs with a service account's file and takes its project, at the address of --base-url", async () => {
  const { h, model, cloud, url } = await startClouds({ env: { CLOUD_ML_REGION: "us-east5" } });
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const account = {
    type: "service_account",
    project_id: "from-file",
    client_email: "robot@example.test",
    private_key: privateKey.export({ type: "pkcs8", format: "pem" }),
    // In a universe other than Google's, the library signs its own token and asks no server.
    universe_domain: "example.test",
  };
  h.write({ "account.json": JSON.stringify(account) });
  model.script("Done.");
  const env = { GOOGLE_APPLICATION_CREDENTIALS: h.path("account.json"), ANTHROPIC_VERTEX_BASE_URL: `${url}/unused` };
  expect(await run(h, "vertex", env, "--base-url", `${url}/v1`)).toMatchObject(DONE);
  const [{ who, path }] = cloud.requests;
  const [, signed, signature] = /^Bearer (.+)\.(.+)$/.exec(who);
  expect(verify("sha256", Buffer.from(signed), publicKey, Buffer.from(signature, "base64url"))).toBe(true);
  expect(path).toContain("/v1/projects/from-file/locations/us-east5/");
});

test("foundry and azure sign in through Entra ID, and a deployment has the quirks of the model in its name", async () => {
  const { h, model, cloud, program } = await startClouds();
  program("az", `printf x >> ${h.path("asked")}; echo '{"accessToken":"entra","expires_on":4102444800}'`);
  model.respond(() => "Done.");
  expect(await run(h, "foundry")).toMatchObject(DONE);
  expect(await run(h, "azure", {}, "-m", "team-gpt-5.2", "-e", "max")).toMatchObject(DONE);
  expect(cloud.requests).toMatchObject([
    { who: "Bearer entra" },
    { who: "Bearer entra", body: { model: "team-gpt-5.2", reasoning: { effort: "xhigh" } } },
  ]);
  expect(h.read("asked")).toBe("x");
  const { stdout } = await h.cli(["doctor"], { env: { HEARTH_PROVIDER: "azure" } });
  expect(stdout).toContain("has no list of deployments");
});

test("commands get no cloud's model key, and keep the general credentials", async () => {
  const withheld = ["AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN"];
  const names = [...withheld, "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"];
  const h = await startHearth({
    env: { ...Object.fromEntries(names.map((name) => [name, "hush"])), ...awsKeys("ANN") },
  });
  const [{ text }] = await h.run([{ tool: "bash", input: { command: "env" } }]);
  expect(text).toContain(secretOf("ANN"));
  expect(text).not.toContain("hush");
});

const OWN = "http://127.0.0.1:1/v1";
const ALL_KEYS = { ...ENVS.azure, ...ENVS.foundry, AWS_BEARER_TOKEN_BEDROCK: "t", AWS_REGION: "eu-west-1" };
const AZURE = "https://mine.openai.azure.com/openai/v1";

// Every case has a key, so no chain is asked. Endpoints are only resolved here, and nothing is sent to them.
test.each([
  [{ azure: { baseURL: OWN, apiKey: "k" } }, { ...ALL_KEYS, AZURE_OPENAI_ENDPOINT: AZURE }, `azure chat ${OWN} k`],
  [{ bedrock: { baseURL: OWN } }, ALL_KEYS, `bedrock chat ${OWN} `],
  [{ mine: { baseURL: OWN } }, ALL_KEYS, `mine chat ${OWN} `],
  [{ mine: { baseURL: OWN, apiKey: "m" }, vertex: { baseURL: OWN, apiKey: "v" } }, {}, `mine chat ${OWN} m`],
  [{}, { ...ALL_KEYS, HEARTH_API_KEY: "h" }, "anthropic anthropic https://api.anthropic.com h"],
  [{}, ALL_KEYS, "bedrock anthropic https://bedrock-runtime.eu-west-1.amazonaws.com t"],
  [{ bedrock: { cloud: "bedrock", baseURL: OWN } }, ALL_KEYS, `bedrock anthropic ${OWN} t`],
  [{ us: { cloud: "bedrock", region: "us-east-2" } }, ALL_KEYS, "us anthropic https://bedrock-runtime.us-east-2"],
  [{ vertex: { region: "eu", project: "p", apiKey: "v" } }, {}, "vertex anthropic https://aiplatform.eu.rep."],
  [{ foundry: { resource: "mine" } }, ALL_KEYS, "foundry anthropic https://mine.services.ai.azure.com/anthropic "],
  [{ azure: { resource: "mine" } }, ALL_KEYS, `azure responses ${AZURE} `],
  [{}, { ...ENVS.azure, AZURE_OPENAI_ENDPOINT: `${AZURE}/responses?api-version=1` }, `azure responses ${AZURE} `],
])("with the providers %j, case %# finds its endpoint", async (providers, env, expected) => {
  const h = await startHearth({ config: { providers } });
  const { settings } = new Config(h.home).resolve({ env });
  const { provider, profile, baseURL, credential } = await resolveEndpoint(settings, env);
  expect([provider, profile.wire ?? "chat", baseURL, credential.apiKey].join(" ")).toContain(expected);
});
