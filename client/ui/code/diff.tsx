import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { plural } from "../../../protocol/text.ts";
import { type DiffLine, diffLines, type Hunk } from "../../core/diff/lines.ts";
import { parseDiff } from "../../core/diff/parse.ts";
import { visible } from "../../display/printable.ts";
import { Badge, Button, Icon, useUi } from "../kit/index.ts";
import { Code, painted, useTokens } from "./code.tsx";
import type { Token } from "./highlight.ts";

export type DiffLayout = "unified" | "split";

const LINES_AT_ONCE = 1000;
const SIGNS = { added: "+", removed: "-", context: "", remark: "" };

type Line = DiffLine & { tokens: Token[] };

/** One hunk's lines. `path` decides the language. */
export function HunkView({ hunk, path, layout }: { hunk: Hunk; path: string; layout?: DiffLayout }): JSX.Element {
  const [most, setMost] = useState(LINES_AT_ONCE);
  const all = useMemo(() => diffLines(hunk), [hunk]);
  const shown = all.slice(0, most);
  const rows = useTokens(shown.map(({ text }) => text).join("\n"), /\.(\w+)$/.exec(path)?.[1]);
  const lines = shown.map((line, index): Line => ({ ...line, tokens: rows?.[index] ?? [{ text: line.text }] }));
  return (
    <>
      <div class={`hunk hunk-${layout ?? "unified"}`}>
        {layout === "split"
          ? sideBySide(lines).map(([old, now]) => [cells(old, [old?.oldNumber]), cells(now, [now?.newNumber])])
          : lines.map((line) => cells(line, [line.oldNumber, line.newNumber]))}
      </div>
      {all.length > most && (
        <Button kind="quiet" icon="down" onClick={() => setMost(most + LINES_AT_ONCE)}>
          Show more: {plural(all.length - most, "line")} left
        </Button>
      )}
    </>
  );
}

/** A unified diff of any number of files. With `cwd`, a host that can open files makes their names links. */
export function DiffView({ diff, layout, cwd }: { diff: string; layout?: DiffLayout; cwd?: string }): JSX.Element {
  const { host } = useUi();
  const files = useMemo(() => parseDiff(diff), [diff]);
  // What is no hunk, such as the note for a binary file, must not go unseen.
  const rest = useMemo(() => {
    const known = new Set(files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines)));
    return diff.split("\n").filter((line) => line && !known.has(line) && !(files[0] && /^(---|\+\+\+|@@) /.test(line)));
  }, [files]);
  return (
    <div class="stack">
      {files.map(({ path, change, hunks }) => {
        const signs = hunks.flatMap(({ lines }) => lines.map((line) => line[0]));
        const count = (sign: string): number => signs.filter((each) => each === sign).length;
        return (
          <div class="diff" key={path}>
            <div class="diff-head row">
              <Icon name="file" />
              <span class="mono lines">{visible(path)}</span>
              {change !== "changed" && <Badge>{change}</Badge>}
              <span class="grow" />
              <LineCounts added={count("+")} removed={count("-")} />
              {cwd && host.openFile && (
                <Button kind="quiet" isCompact onClick={() => host.openFile?.({ cwd, path, line: hunks[0]?.newStart })}>
                  Open
                </Button>
              )}
            </div>
            {hunks.map((hunk) => (
              <HunkView key={hunk.oldStart} hunk={hunk} path={path} layout={layout} />
            ))}
          </div>
        );
      })}
      {rest.length > 0 && <Code text={rest.join("\n")} />}
    </div>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="mono number">
      <span class="text-ok">+{added}</span> <span class="text-danger">−{removed}</span>
    </span>
  );
}

function cells(line: Line | undefined, numbers: (number | undefined)[]): JSX.Element {
  const kind = line?.kind ?? "absent";
  return (
    <div class={`hunk-line hunk-${kind}`}>
      {numbers.map((number, index) => (
        <span key={index} class="hunk-number" aria-hidden="true">
          {number}
        </span>
      ))}
      <span class="hunk-sign">{line && SIGNS[line.kind]}</span>
      <span class="hunk-text">{line && marked(line)}</span>
    </div>
  );
}

/** The line's tokens, cut where a changed word begins or ends. */
function marked({ tokens, words }: Line): ComponentChildren[] {
  const edges = words.flatMap(({ start, end }) => [start, end]);
  let offset = 0;
  return tokens.flatMap(({ text, kind }) => {
    const start = offset;
    offset += text.length;
    const cuts = [start, ...edges.filter((edge) => edge > start && edge < offset)];
    return cuts.map((from, index) => {
      const piece = painted({ kind, text: visible(text.slice(from - start, (cuts[index + 1] ?? offset) - start)) });
      return words.some((word) => word.start <= from && from < word.end) ? <mark>{piece}</mark> : piece;
    });
  });
}

/** Each run of removed lines stands beside the added lines that follow it. */
function sideBySide(lines: Line[]): [Line?, Line?][] {
  const rows: [Line?, Line?][] = [];
  let unpaired = 0;
  for (const line of lines) {
    if (line.kind === "removed") rows.push([line]);
    else if (line.kind === "added") {
      rows[unpaired] = [rows[unpaired]?.[0], line];
      unpaired++;
    } else unpaired = rows.push([line, line]);
  }
  return rows;
}
