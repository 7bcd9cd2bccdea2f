import { readFileSync, statSync } from "node:fs";
import { versionOf } from "../seen-files.ts";
import { settledStampOf } from "../stamp.ts";
import { type Grammar, languageOf } from "../syntax/languages.ts";
import { EXTRACTOR_VERSION, type Outline, type OutlineStore } from "../syntax/outline.ts";
import { parse } from "../syntax/parser.ts";
import { decodeText, isBinary } from "../text/encoding.ts";
import { countLines } from "../text/lines.ts";

const LARGEST_SOURCE = 1024 * 1024;
const MINIFIED = { characters: 5000, perLine: 500 };
const MOST_STAMPS = 20_000;

const TOO_LARGE = { skipped: "over 1 MiB" };
const NO_GRAMMAR = { skipped: "not in a language that map reads" };

/** Spares reading and hashing a file that has not changed. */
const stamps = new Map<string, { stamp: string; key: string }>();
/** Content that the parser gave up on stays out of the index, since a busy machine may have been the cause. */
const givenUp = new Map<string, Outline>();
/** Outlines wait here and not in the parser thread, where another kind of job then has one file ahead of it at most. */
let queue: Promise<unknown> = Promise.resolve();

/** What a file on disk defines now. Only content that the index has never met is parsed. */
export async function outlineOfFile(real: string, index: OutlineStore): Promise<Outline> {
  const grammar = languageOf(real);
  if (!grammar) return NO_GRAMMAR;
  const stamp = settledStampOf(real);
  const last = stamps.get(real);
  const known = last && last.stamp === stamp && index.get(last.key);
  if (known) return known;

  if (statSync(real).size > LARGEST_SOURCE) return TOO_LARGE;
  const bytes = readFileSync(real);
  const key = keyOf(grammar, bytes);
  if (stamps.size >= MOST_STAMPS) stamps.clear();
  if (stamp) stamps.set(real, { stamp, key });
  return index.get(key) ?? extract(key, grammar, bytes, index);
}

/** The same for content that is in hand, such as a staged change. */
export async function outlineOfBytes(path: string, bytes: Buffer, index: OutlineStore): Promise<Outline> {
  const grammar = languageOf(path);
  if (!grammar) return NO_GRAMMAR;
  if (bytes.length > LARGEST_SOURCE) return TOO_LARGE;
  const key = keyOf(grammar, bytes);
  return index.get(key) ?? extract(key, grammar, bytes, index);
}

function keyOf(grammar: Grammar, bytes: Buffer): string {
  return `${EXTRACTOR_VERSION} ${grammar} ${versionOf(bytes)}`;
}

async function extract(key: string, grammar: Grammar, bytes: Buffer, index: OutlineStore): Promise<Outline> {
  if (isBinary(bytes)) return { skipped: "binary" };
  const text = decodeText(bytes);
  if (text.length > Math.max(MINIFIED.characters, countLines(text) * MINIFIED.perLine)) return { skipped: "minified" };
  const job = queue.then(async () => {
    const outline = givenUp.get(key) ?? (await parse("outline", { grammar, text }));
    if ("skipped" in outline) givenUp.set(key, outline);
    else index.set(key, outline);
    return outline;
  });
  queue = job.catch(() => {});
  return job;
}
