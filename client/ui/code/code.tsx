import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { printable, visible } from "../../display/printable.ts";
import { Button } from "../kit/index.ts";
import "./code.css";
import type { Token, tokenize } from "./highlight.ts";

let loaded: typeof tokenize | undefined;

/** The tokens of each line, once the grammars have been fetched. Until then, or without them, code is plain. */
export function useTokens(code: string, language: string | undefined): Token[][] | undefined {
  const [, redraw] = useState({});
  useEffect(() => {
    if (loaded || !language) return;
    import("./highlight.ts").then(
      (grammars) => {
        loaded = grammars.tokenize;
        redraw({});
      },
      () => {},
    );
  }, [language]);
  return useMemo(() => (language ? loaded?.(code, language) : undefined), [code, language, loaded]);
}

export function painted({ text, kind }: Token): ComponentChildren {
  return kind ? <span class={`code-${kind}`}>{text}</span> : text;
}

export function Code({ text, language }: { text: string; language?: string }): JSX.Element {
  const shown = printable(text).replace(/\n$/, "");
  const rows = useTokens(shown, language);
  return (
    <div class="code">
      <pre>{rows?.map((tokens, index) => [index > 0 && "\n", tokens.map(painted)]) ?? shown}</pre>
      <Copy text={text} />
    </div>
  );
}

/** A command in full: wrapped and never cut, with the characters that hide or reorder text spelled out. */
export function Command({ text }: { text: string }): JSX.Element {
  return (
    <div class="code command">
      <pre>{visible(text)}</pre>
    </div>
  );
}

function Copy({ text }: { text: string }): JSX.Element | null {
  const [state, setState] = useState<{ text: string; isCopied: boolean }>();
  if (!navigator.clipboard) return null;
  const copy = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => setState({ text, isCopied: true }),
      () => setState({ text, isCopied: false }),
    );
  if (state?.text !== text) return <Button kind="quiet" isCompact icon="copy" label="Copy" onClick={copy} />;
  const label = state.isCopied ? "Copied" : "Not copied: the clipboard refused";
  return <Button kind="quiet" isCompact icon={state.isCopied ? "check" : "alert"} label={label} onClick={copy} />;
}
