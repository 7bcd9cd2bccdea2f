import type { MarkdownTheme, SelectListTheme } from "@earendil-works/pi-tui";
import { type Style, styleFor } from "../../display/style.ts";
import type { Settings } from "../../sdk/index.ts";

/** The colours are the terminal's own. `useTheme` swaps those that are hard to read on a light ground. */
export const style: Style = styleFor(process.stdout);

export function useTheme(theme: Settings["theme"]): void {
  // Some terminals name their colours in COLORFGBG; 7 and 15 are the white ones.
  const isLight = theme === "auto" ? /;(7|15)$/.test(process.env.COLORFGBG ?? "") : theme === "light";
  const usual = styleFor(process.stdout);
  Object.assign(style, usual, isLight && { yellow: usual.magenta, cyan: usual.blue });
}

const plain = (text: string): string => text;

export const markdownTheme = (): MarkdownTheme => ({
  heading: style.cyan,
  link: style.cyan,
  linkUrl: style.dim,
  // Without colour, only the backticks set code apart.
  code: (text) => (style.cyan(text) === text ? `\`${text}\`` : style.cyan(text)),
  codeBlock: plain,
  codeBlockBorder: style.dim,
  quote: plain,
  quoteBorder: style.dim,
  hr: style.dim,
  listBullet: style.dim,
  bold: style.bold,
  italic: style.italic,
  strikethrough: style.struck,
  underline: style.underline,
});

export const listTheme: SelectListTheme = {
  selectedPrefix: (text) => style.cyan(text),
  selectedText: (text) => style.cyan(text),
  description: style.dim,
  scrollInfo: style.dim,
  noMatch: () => style.dim("  Nothing matches."),
};
