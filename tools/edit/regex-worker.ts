import { parentPort, workerData } from "node:worker_threads";
import type { Replacement } from "../text/spans.ts";
import type { RegexJob } from "./regex-replacer.ts";

const { regex, template, most }: RegexJob = workerData;

parentPort?.on("message", (text: string) => {
  const found: Replacement[] = [];
  for (const match of text.matchAll(regex)) {
    // What follows the last line end is no line, so `^` and `$` find nothing there.
    if (found.length > most || (match.index === text.length && (text === "" || text.endsWith("\n")))) break;
    const pieces = template.map((piece) => {
      if (typeof piece === "string") return piece;
      return (typeof piece.group === "number" ? match[piece.group] : match.groups?.[piece.group]) ?? "";
    });
    found.push({ start: match.index, end: match.index + match[0].length, text: pieces.join("") });
  }
  parentPort?.postMessage(found);
});
parentPort?.postMessage("ready");
