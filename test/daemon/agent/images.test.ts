import { crc32, deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { inspectImage } from "../../../protocol/content/image.ts";
import { LARGEST_IMAGE } from "../../../protocol/limits.ts";
import { refusalOf } from "../../support/anthropic-referee.ts";
import { call, ofType, startHearth, startSession } from "../../support/index.ts";

function png(width = 2, padding = 0) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([number(width), number(1), Buffer.of(8, 0, 0, 0, 0)])),
    chunk("paDd", Buffer.alloc(padding)),
    chunk("IDAT", deflateSync(Buffer.alloc(width + 1))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

const SAMPLES = {
  png: png(),
  gif: Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64"),
  webp: Buffer.from("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==", "base64"),
  // Only the framing: a segment that holds a thumbnail's markers, the frame, the scan and the end.
  jpeg: Buffer.from(
    "ffd8 ffe10006ffdaffd9 ffc0000b080001000101011100 ffda0008010100003f00 7f7f ffd9".replaceAll(" ", ""),
    "hex",
  ),
};
const attach = (bytes) => ({ mediaType: "image/png", data: bytes.toString("base64") });
const imagesSent = ({ lastRequest }) => JSON.stringify(lastRequest.body).match(/(?<="media_type":")[^"]+/g) ?? [];

test("past 20 images with a large one, the oldest go at once and for good", async () => {
  const { h, model, session } = await startSession();
  h.write({ "shot.png": png(2001) });
  const read = (count) => ({
    thinking: "",
    calls: Array(count).fill({ tool: "read_file", input: { path: "shot.png" } }),
  });
  const small = Array.from({ length: 17 }, (_, index) => attach(png(index + 1)));
  model.script(read(3), read(1), read(2), "Seen.", "Still here.");

  expect(await session.send("Look", { images: small })).toMatchObject({ status: "completed" });
  await h.killDaemon();
  expect(await h.cli(["-c", "More"])).toMatchObject({ code: 0 });

  expect(model.requests.map((lastRequest) => imagesSent({ lastRequest }).length)).toEqual([17, 20, 10, 12, 12]);
  const [first, ...later] = model.lastRequest.body.messages;
  expect(first.content.flatMap(({ source }) => source?.data ?? [])).toEqual(small.slice(11).map(({ data }) => data));
  expect(later.filter(({ content }) => content[0].type === "thinking")).toHaveLength(1);
  const events = await h.events(session.id);
  expect(ofType(events, "history.repaired")).toMatchObject([{ dropped: "images", keptImages: 10 }]);
  expect(ofType(events, "notice").at(-1).text).toContain("the oldest 11 images");
});

test("the scripted model refuses too many images, or a large one among many", () => {
  const refusal = (model, ...images) => {
    const content = images.map((bytes) => ({ type: "image", source: attach(bytes) }));
    return refusalOf({ model, max_tokens: 1, messages: [{ role: "user", content }] });
  };
  expect(refusal("claude-opus-5-6", png(2001), ...Array(20).fill(png()))).toContain("2000 pixels");
  expect(refusal("claude-haiku-4-5", ...Array(101).fill(png()))).toContain("101 images");
});

test("small images stay up to the model's count", async () => {
  const { model, session } = await startSession({ settings: { model: "claude-haiku-4-5", compactAt: 0.95 } });
  model.respond(() => "Seen.");
  for (let prompt = 0; prompt < 6; prompt++) await session.send("Look", { images: Array(20).fill(attach(png())) });
  expect(model.requests.map((lastRequest) => imagesSent({ lastRequest }).length)).toEqual([20, 40, 60, 80, 100, 50]);
});

test.each(Object.entries(SAMPLES))("a whole %s is taken, and no shorter part of it", (type, bytes) => {
  expect(inspectImage(bytes).image.mediaType).toBe(`image/${type}`);
  for (let length = 0; length < bytes.length; length++) {
    expect(inspectImage(bytes.subarray(0, length))?.image, `${length} bytes`).toBeUndefined();
  }
});

test("read_file shows an image by its real type, and gives a reason in place of a bad one", async () => {
  const files = {
    "really-gif.png": SAMPLES.gif,
    "cut.png": png().subarray(0, 40),
    "flipped.png": png().fill(7, 54, 55),
    "wide.png": png(8001),
    "heavy.png": png(2, LARGEST_IMAGE),
  };
  const { model, session } = await startSession({ files });
  model.script({ calls: Object.keys(files).map((path) => ({ tool: "read_file", input: { path } })) }, "Seen.");
  expect((await session.send("look")).status).toBe("completed");
  expect(imagesSent(model)).toEqual(["image/gif"]);
  expect(model.lastRequest.lastResults.map(({ text }) => text)).toEqual(
    ["GIF, 1x1", "cut short", "damaged", "8001x1", "over 3.75 MiB"].map((part) => expect.stringContaining(part)),
  );
});

test("a prompt's images are checked before they are stored, and the largest allowed go through", async () => {
  const { h, model, session } = await startSession();
  const largest = attach(png(2, LARGEST_IMAGE - png().length));
  const cut = attach(png().subarray(0, 40));
  await expect(session.send("look", { images: [attach(png()), cut] })).rejects.toThrow(/Image 2 .* cut short/);
  await expect(session.send("look", { images: Array(4).fill(largest) })).rejects.toThrow("11.25 MiB");
  expect(ofType(await h.events(session.id), "prompt.queued")).toEqual([]);
  model.script("Seen.");
  expect((await session.send("look", { images: [largest, largest, attach(SAMPLES.webp)] })).text).toBe("Seen.");
  expect(imagesSent(model)).toEqual(["image/png", "image/png", "image/webp"]);
});

test("--image attaches each file, and a bad one costs no request", async () => {
  const h = await startHearth({ files: { "a.png": png(), "b.gif": SAMPLES.gif, "c.png": "words" } });
  for (const [path, cause] of [
    ["c.png", "it is no PNG"],
    ["d.png", "it does not exist"],
    [".", "it is not a file"],
  ]) {
    const stderr = expect.stringContaining(`${path} cannot be attached: ${cause}`);
    expect(await h.cli(["run", "--image", path, "look"])).toMatchObject({ code: 1, stderr });
  }
  h.model.script("Seen.");
  expect(await h.cli(["--image", "a.png", "--image", "b.gif", "look"])).toMatchObject({ code: 0, stdout: "Seen.\n" });
  expect(h.model.requests).toHaveLength(1);
  expect(imagesSent(h.model)).toEqual(["image/png", "image/gif"]);
});

test("an image that the provider refuses gets a stand-in for good, and later images are sent", async () => {
  const { h, model, session } = await startSession({ files: { "a.png": png() } });
  const refusal = { error: { status: 400, message: "Could not process image" } };
  model.script({ thinking: "Look.", ...call("read_file", { path: "a.png" }) }, refusal, "Blind.", "Seen.");
  expect((await session.send("look")).text).toBe("Blind.");
  expect(ofType(await h.events(session.id), "history.repaired")).toMatchObject([{ dropped: "images" }]);
  expect((await session.send("this one", { images: [attach(SAMPLES.gif)] })).text).toBe("Seen.");
  expect(model.lastRequest.results[0].text).toContain("An image was here");
  expect(imagesSent(model)).toEqual(["image/gif"]);
});

test("the user hears when the model takes no images", async () => {
  const h = await startHearth({ files: { "a.png": png() } });
  h.model.script("I see nothing.");
  const flags = ["--provider", "ollama", "--model", "gpt-oss", "--base-url", `${h.model.url}/v1`];
  const { stderr } = await h.cli([...flags, "--image", "a.png", "what is it?"]);
  expect(stderr).toContain("gpt-oss takes no images");
});
