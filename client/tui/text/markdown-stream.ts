import { Markdown, setCapabilities } from "@earendil-works/pi-tui";
import { tail } from "../../../protocol/text.ts";
import { printable } from "../../display/printable.ts";
import { highlight } from "./highlight.ts";
import { untabbed, wrap } from "./lines.ts";
import { markdownTheme, style } from "./theme.ts";

// A terminal's own hyperlink hides its address, so a reply could pass one site off as another.
setCapabilities({ hyperlinks: false, images: null, trueColor: false });

const FENCE = /^( *)(`{3,}(?!.*`)|~{3,})\s*([\w+#-]*)/;
/** How far back the highlighter looks for the start of a comment or string. */
const CODE_CONTEXT = 30;
/** Markdown's parser is not linear, so a longer line is shown as it is. */
const LONGEST_LINE = 5000;

interface CodeBlock {
  fence: string;
  language: string;
  shown: string[];
  waiting: string[];
}

/**
 * Renders Markdown as it arrives. A line is final once its source line has ended, or a table's once the table has, so
 * nothing that is in the scrollback ever has to be drawn again.
 */
export class MarkdownStream {
  private partial = "";
  private table: string[] = [];
  private code: CodeBlock | undefined;
  private gap: "start" | "none" | "due" = "start";

  /** Returns the lines that this text has made final. */
  add(text: string, width: number): string[] {
    const [first = "", ...rest] = text.split("\n");
    const ended = [this.partial + first, ...rest];
    this.partial = ended.pop() ?? "";
    return [...ended.flatMap((line) => this.take(cleaned(line), width)), ...this.flushCode()];
  }

  end(width: number): string[] {
    return [...(this.partial ? this.add("\n", width) : []), ...this.flushTable(width)];
  }

  /** What is not final yet, as it looks so far. */
  preview(width: number): string[] {
    const partial = cleaned(tail(this.partial, LONGEST_LINE));
    const rows =
      this.table.length > 0
        ? render(this.table.slice(0, 2).concat(this.table.slice(2).slice(-20)).join("\n"), width)
        : [];
    if (this.code) return partial ? wrap(partial, width) : [];
    const lines = rows.length > 0 || FENCE.test(partial) || !partial.trim() ? rows : renderLine(partial, width);
    return this.gap === "due" && lines.length > 0 ? ["", ...lines] : lines;
  }

  private take(line: string, width: number): string[] {
    if (this.code) return this.takeCode(line, this.code);
    if (line.trimStart().startsWith("|")) {
      this.table.push(line.trim());
      return [];
    }
    const table = this.flushTable(width);
    const [, , fence, language = ""] = FENCE.exec(line) ?? [];
    if (fence) this.code = { fence, language: language.toLowerCase(), shown: [], waiting: [] };
    if (line.trim()) return [...table, ...this.spaced(fence ? [style.dim(line)] : renderLine(line, width))];
    if (this.gap === "none") this.gap = "due";
    return table;
  }

  private takeCode(line: string, code: CodeBlock): string[] {
    if (!line.trim().startsWith(code.fence) || /[^\s`~]/.test(line)) {
      code.waiting.push(line);
      return [];
    }
    const lines = this.flushCode();
    this.code = undefined;
    return [...lines, style.dim(line)];
  }

  /** Code is left for the terminal to wrap, so that it can be copied as it was written. */
  private flushCode(): string[] {
    const { code } = this;
    if (!code?.waiting.length) return [];
    const all = [...code.shown, ...code.waiting.splice(0)];
    const lines = highlight(all, code.language).slice(code.shown.length);
    code.shown = all.slice(-CODE_CONTEXT);
    return lines;
  }

  private flushTable(width: number): string[] {
    return this.table.length > 0 ? this.spaced(render(this.table.splice(0).join("\n"), width)) : [];
  }

  private spaced(lines: string[]): string[] {
    const gap = this.gap === "due" ? [""] : [];
    this.gap = "none";
    return [...gap, ...lines];
  }
}

function cleaned(line: string): string {
  return untabbed(printable(line.replace(/\r$/, "")));
}

/** The indent is taken off and put back, since by itself an indented list item would be read as code. */
function renderLine(line: string, width: number): string[] {
  if (line.length > LONGEST_LINE) return wrap(line, width);
  const indent = " ".repeat(Math.min(line.search(/\S/), width >> 1));
  const rendered = render(line.trim(), width - indent.length);
  // A link's definition renders as nothing, and its address would be lost.
  return rendered.join("") ? rendered.map((each) => indent + each) : wrap(line, width);
}

function render(markdown: string, width: number): string[] {
  return new Markdown(markdown, 0, 0, markdownTheme()).render(width).map((line) => line.trimEnd());
}
