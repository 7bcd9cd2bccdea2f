// Markdown becomes elements straight from the lexer's tokens. No HTML is ever parsed, and no image is fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { printable } from "../../display/printable.ts";
import { Icon, useUi } from "../kit/index.ts";
import { Code } from "./code.tsx";
import { type FileLink, fileLinkOf, splitAtFiles } from "./file-links.ts";
import "./markdown.css";

/** Longer text is shown as it is, since lexing it would freeze the page. */
const LONGEST = 100_000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

/** With `cwd`, a host that can open files makes a link of each file that the text names. */
export function Markdown({ text, cwd }: { text: string; cwd?: string }): JSX.Element {
  return useMemo(() => <div class="markdown">{render(printable(text), cwd)}</div>, [text, cwd]);
}

/** Only the web is linked to. Any other address leaves its text behind. */
export function WebLink({ href, children }: { href: string; children: ComponentChildren }): JSX.Element {
  if (!/^https?:\/\//i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function render(text: string, cwd?: string): ComponentChildren {
  try {
    if (text.length <= LONGEST) return nodes(Lexer.lex(text), cwd);
  } catch {
    // Quotes or lists that nest too deeply for the stack.
  }
  return <p class="lines">{text}</p>;
}

function nodes(tokens: Token[], cwd?: string): ComponentChildren[] {
  return tokens.map((token) => node(token as MarkedToken, cwd));
}

function node(token: MarkedToken, cwd?: string): ComponentChildren {
  const inner =
    "tokens" in token && token.tokens ? nodes(token.tokens, token.type === "link" ? undefined : cwd) : undefined;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{inner}</p>;
    // A reply's own levels would break the outline of the page.
    case "heading":
      return <h2 data-depth={token.depth}>{inner}</h2>;
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "strong":
      return <strong>{inner}</strong>;
    case "em":
      return <em>{inner}</em>;
    case "del":
      return <del>{inner}</del>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "code":
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "codespan": {
      const link = fileLinkOf(token.text);
      // With neither a line nor a folder, it is as likely to be `object.member`.
      const isFile = link?.line !== undefined || token.text.includes("/");
      return (
        <ToFile link={isFile ? link : undefined} cwd={cwd}>
          <code>{token.text}</code>
        </ToFile>
      );
    }
    case "link":
      return (
        <ToFile link={fileLinkOf(token.href)} cwd={cwd}>
          <WebLink href={token.href}>{token.text.trim() ? inner : token.href}</WebLink>
        </ToFile>
      );
    case "image":
      return <WebLink href={token.href}>Image: {token.text || token.href}</WebLink>;
    case "checkbox":
      return (
        <span class="markdown-task" role="img" aria-label={token.checked ? "Done" : "To do"}>
          <Icon name={token.checked ? "done" : "circle"} />
        </span>
      );
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{nodes(item.tokens, cwd)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return table(token, cwd);
    case "text":
      return inner ?? prose(token.text, cwd);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p class="lines">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return token.raw;
  }
}

function table({ header, rows }: Tokens.Table, cwd?: string): JSX.Element {
  const row = (cells: Tokens.TableCell[], Cell: "th" | "td"): JSX.Element => (
    <tr>
      {cells.map(({ tokens, align }, index) => (
        <Cell key={index} data-align={align}>
          {nodes(tokens, cwd)}
        </Cell>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard too.
    <div class="markdown-table" tabIndex={0}>
      <table>
        <thead>{row(header, "th")}</thead>
        <tbody>{rows.map((cells) => row(cells, "td"))}</tbody>
      </table>
    </div>
  );
}

/** Leaves its children as they are unless there is a file, and a host that can open it. */
function ToFile({ link, cwd, children }: { link?: FileLink; cwd?: string; children: ComponentChildren }): JSX.Element {
  const { host } = useUi();
  if (!cwd || !host.openFile || !link) return <>{children}</>;
  return (
    <button type="button" class="markdown-file" onClick={() => host.openFile?.({ cwd, ...link })}>
      {children}
    </button>
  );
}

function prose(text: string, cwd?: string): ComponentChildren {
  const plain = text.replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);
  if (!cwd) return plain;
  return splitAtFiles(plain).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <ToFile key={index} link={fileLinkOf(piece)} cwd={cwd}>
        {piece}
      </ToFile>
    ),
  );
}
