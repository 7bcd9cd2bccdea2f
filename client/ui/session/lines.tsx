import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { printable, printableLine } from "../../display/printable.ts";
import { Icon, type IconName, type Tone } from "../kit/index.ts";

const COLOUR_CODE = /\p{Cc}\[[\d;?]*[a-z]/giu;

interface LineProps {
  icon: IconName;
  tone?: Tone;
  text: string;
}

/** A remark between the replies. */
export function Line({ icon, tone = "neutral", text }: LineProps): JSX.Element {
  return (
    <p class={`line text-${tone}`}>
      <Icon name={icon} />
      <span class="lines grow">{printable(text)}</span>
    </p>
  );
}

interface FoldProps extends LineProps {
  aside?: ComponentChildren;
  isCode?: boolean;
  /** Called only while it is open, so that a long transcript costs little. */
  children(): ComponentChildren;
}

/** One line that unfolds. */
export function Fold({ icon, tone = "neutral", text, aside, isCode, children }: FoldProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="fold-head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class={`state-mark text-${tone}`}>
          <Icon name={icon} />
        </span>
        <span class={isCode ? "clip mono" : "clip"}>{printableLine(text)}</span>
        {aside && <span class={`clip fold-aside text-${tone}`}>{aside}</span>}
        <Icon name="chevron" />
      </button>
      {isOpen && <div class="fold-body stack">{children()}</div>}
    </>
  );
}

/** The last lines that a running command has printed. */
export function Output({ text }: { text: string }): JSX.Element | null {
  const lines = text
    .replace(COLOUR_CODE, "")
    .trimEnd()
    .split(/\r\n|[\r\n]/);
  return text.trim() ? <pre class="output lines">{printable(lines.slice(-6).join("\n"))}</pre> : null;
}
