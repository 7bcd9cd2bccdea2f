import { nameOnGitLine, unquote } from "../../patch/diff-names.ts";
import { type Checkout, literal } from "./checkout.ts";
import { PLAIN_DIFF } from "./read-git.ts";

export interface FileDiff {
  name: string;
  text: string;
  /** The caller may not see the file, under its new or its old name. */
  isWithheld: boolean;
}

const FORM = ["--patch", "--find-renames", "--no-relative", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"];

/** Each part is judged by its own header, so a file that changes meanwhile cannot slip through. */
export async function fileDiffs(checkout: Checkout, compared: string[], names: string[]): Promise<FileDiff[]> {
  const patch = await checkout.text(
    "-c",
    "core.quotePath=false",
    "diff",
    ...PLAIN_DIFF,
    ...FORM,
    ...compared,
    "--",
    ...names.map(literal),
  );
  return patch
    .split(/\n(?=diff --|\* Unmerged path )/)
    .filter((text) => text !== "" && !text.startsWith("* Unmerged path "))
    .map((text) => {
      const named = namesIn(text);
      const isWithheld = named.length === 0 || !named.every((name) => checkout.admits(name));
      return { name: named.at(-1) ?? "", text, isWithheld };
    });
}

/** The old and new name of a renamed file, or the one name of another. None if the header is not understood. */
function namesIn(text: string): string[] {
  const header = text.split("\n", 6);
  const moved = header.flatMap((line) => /^(?:rename|copy) (?:from|to) (.*)/s.exec(line)?.[1] ?? []);
  return moved.length > 0 ? moved.map(unquote) : [nameOnGitLine(header[0] ?? "") ?? []].flat();
}

/** Such as `src/a.ts +3 -1`. */
export function statLine(checkout: Checkout, { name, text }: FileDiff): string {
  const hunks = text.includes("\n@@") ? text.slice(text.indexOf("\n@@")) : "";
  const count = (mark: string): number => hunks.split(`\n${mark}`).length - 1;
  return `${checkout.shown(name)} +${count("+")} -${count("-")}`;
}
