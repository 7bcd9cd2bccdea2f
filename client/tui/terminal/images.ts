// A pasted image becomes an @mention of a file, and is attached as any other is.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { systemCode } from "../../../protocol/errors.ts";
import { typedPath } from "../../args/typed-path.ts";

const LARGEST_IMAGE = 64 * 2 ** 20;
const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47]);
const WORD = /'([^']*)'|"([^"]*)"|((?:\\.|\S)+)/g;

let folder: string | undefined;
let saved = 0;

/** Mentions for a paste that is nothing but whole paths of images, as a terminal writes those of dropped files. */
export function droppedImages(pasted: string): string | undefined {
  const text = pasted.trim();
  if (!/\.(png|jpe?g|gif|webp)['"]?$/i.test(text)) return undefined;
  const words = [...text.matchAll(WORD)].map(([, single, double, bare = ""]) => single ?? double ?? unescaped(bare));
  const paths = [[text], words].map((each) => each.map(imagePath)).find((each) => each.every(Boolean));
  return paths?.map((path = "") => mention(path)).join("");
}

/** Saves the clipboard's image in a private file that lasts as long as this process, and returns its mention. */
export function clipboardImage(): string {
  const [program, ...args] = clipboardReader();
  const { stdout, error } = spawnSync(program, args, { timeout: 5000, maxBuffer: LARGEST_IMAGE });
  if (systemCode(error) === "ENOENT")
    throw new Error(`Install ${program} to paste an image, or paste the image's path.`);
  if (error) throw new Error(`${program} could not read the clipboard: ${error.message}`);
  const hex = program === "osascript" ? /PNGf([\dA-F]+)/.exec(stdout.toString())?.[1] : undefined;
  const bytes = hex ? Buffer.from(hex, "hex") : stdout;
  if (!bytes.subarray(0, PNG.length).equals(PNG)) throw new Error("The clipboard holds no image.");
  if (!folder) {
    const made = mkdtempSync(join(tmpdir(), "hearth-"));
    process.on("exit", () => rmSync(made, { recursive: true, force: true }));
    folder = made;
  }
  const path = join(folder, `image-${++saved}.png`);
  writeFileSync(path, bytes);
  return mention(path);
}

function clipboardReader(): [string, ...string[]] {
  if (process.env.WAYLAND_DISPLAY) return ["wl-paste", "--type", "image/png"];
  if (process.env.DISPLAY && process.platform !== "darwin")
    return ["xclip", "-selection", "clipboard", "-target", "image/png", "-out"];
  if (process.platform === "darwin") return ["osascript", "-e", "the clipboard as «class PNGf»"];
  throw new Error("No clipboard can be read from here. Paste the image's path, or name it with @.");
}

function unescaped(word: string): string {
  return process.platform === "win32" ? word : word.replace(/\\(.)/g, "$1");
}

function imagePath(word: string): string | undefined {
  try {
    const path = word.startsWith("file://") ? fileURLToPath(word) : word;
    const isImage = /^[^"\n]+\.(png|jpe?g|gif|webp)$/i.test(path) && (isAbsolute(path) || path.startsWith("~/"));
    return isImage && existsSync(typedPath(path)) ? path : undefined;
  } catch {
    return undefined;
  }
}

function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}" ` : `@${path} `;
}
