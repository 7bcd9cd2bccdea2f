import { ago, asData, head, middleCut, oneLine } from "../../../protocol/text.ts";
import { NOTE_ROOM } from "../../budget.ts";
import type { Remark } from "../api/forge.ts";

const VERDICTS = { approved: "approved", changesRequested: "requested changes", commented: "reviewed" };

/** Text that others wrote, marked with its source so that it cannot pass for the user's or for Hearth's. */
export function quoted(source: string, text: string, room: number): string {
  const body = asData(middleCut(text.replaceAll("\r\n", "\n").trim(), room));
  return `<forge-output source="${inline(source).replaceAll('"', "'")}">\n${body}\n</forge-output>`;
}

/** A title or a name that others chose. */
export function inline(text: string, room = 120): string {
  return asData(oneLine(text, room));
}

export function placeOf({ path, line }: Pick<Remark, "path" | "line">): string | undefined {
  return path && inline(line ? `${path}:${line}` : path, 300);
}

export function remarkText(remark: Remark, room: number): string {
  const { author, verdict, body, at } = remark;
  const place = placeOf(remark);
  const what = `${inline(author)} ${verdict ? VERDICTS[verdict] : "commented"}${place ? ` on ${place}` : ""}`;
  return body.trim() ? quoted(`${what}, ${ago(at)}`, body, room) : `${what}, ${ago(at)}`;
}

/** Whole sections, in order, as far as they fit. */
export function within(sections: string[], budget: number): string {
  let room = budget - NOTE_ROOM;
  const count = sections.findIndex(({ length }) => {
    room -= length + 1;
    return room < 0;
  });
  if (count === -1) return sections.join("\n");
  const shown = count === 0 ? [head(sections[0] ?? "", budget - NOTE_ROOM)] : sections.slice(0, count);
  return [...shown, `[${sections.length - shown.length} more entries do not fit the budget.]`].join("\n");
}
