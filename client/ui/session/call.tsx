import type { JSX } from "preact";
import type { ToolEffect } from "../../../protocol/content/tool-details.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Call } from "../../core/view/view.ts";
import { duration } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { Code, Command } from "../code/code.tsx";
import { DiffView, LineCounts } from "../code/diff.tsx";
import { Picture } from "../compose/images.tsx";
import type { IconName } from "../kit/index.ts";
import { Fold, Line, Output } from "./lines.tsx";

const ICONS: Record<ToolEffect, IconName> = { read: "file", write: "edit", command: "terminal", fetch: "globe" };
const SLOW_MS = 1000;

/** A tool call in one line, which unfolds to what it was given and what came of it. */
export function CallView({ call, cwd, isOpen }: { call: Call; cwd: string; isOpen: boolean }): JSX.Element {
  const { tool, input, start, result, output, steps } = call;
  const stats = result?.ok ? result.details?.diff : undefined;
  const outcome = result && [oneLine(result.outcome, 80), result.ms >= SLOW_MS && duration(result.ms)];
  const pending = isOpen ? (start ? "spinner" : "clock") : "circle";
  return (
    <>
      <Fold
        isCode
        icon={result ? (result.ok ? ICONS[result.details?.effect ?? "read"] : "failed") : pending}
        tone={result?.ok === false ? "danger" : "neutral"}
        text={(result?.summary ?? start?.summary ?? tool).replace(/^\$ /, "")}
        aside={stats ? <LineCounts {...stats} /> : outcome && printableLine(outcome.filter(Boolean).join(" · "))}
      >
        {() => (
          <>
            {typeof input?.command === "string" ? (
              <Command text={input.command} />
            ) : (
              input && !result?.diff && <Code text={JSON.stringify(input, null, 2)} language="json" />
            )}
            {(result?.calls ?? steps).map(({ ok, summary, outcome }, index) => (
              <Line key={index} icon={ok ? "check" : "failed"} text={`${summary} · ${outcome}`} />
            ))}
            {result?.diff && <DiffView diff={result.diff} cwd={cwd} />}
            {result?.text && <Code text={result.text} />}
          </>
        )}
      </Fold>
      <Output text={output} />
      {result?.images?.map((image, index) => (
        <Picture key={index} image={image} label={`Image from ${printableLine(result.summary)}`} />
      ))}
    </>
  );
}
