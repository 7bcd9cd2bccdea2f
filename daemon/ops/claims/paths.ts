import { statSync } from "node:fs";
import { dirname, extname, join, posix } from "node:path";
import { plural } from "../../../protocol/text.ts";
import type { Place } from "../../../tools/folder.ts";
import { listFiles } from "../../../tools/search/list-files.ts";
import { decodeText } from "../../../tools/text/encoding.ts";
import { countLines } from "../../../tools/text/lines.ts";
import type { ToolContext } from "../../../tools/tool.ts";
import type { Claim } from "./find.ts";
import { broken, type Finding, HOLDS, unsure } from "./finding.ts";

type PathClaim = Extract<Claim, { path: string }>;

/** Judges the paths of one document. A link starts at the document; any other path there, at the root or in any folder. */
export class Paths {
  private listed: Promise<string[]> | undefined;

  constructor(
    private readonly document: Place,
    private readonly context: ToolContext,
  ) {}

  async judge(claim: PathClaim): Promise<Finding> {
    const { folder } = this.context;
    const { kind, path, isExample } = claim;
    const beside = join(path.startsWith("/") ? folder.root : dirname(this.document.real), path);
    const starts = kind === "link" ? [beside] : [join(folder.root, path), beside];
    const places = starts.filter((each) => folder.admits(each)).map((each) => folder.locate(each));
    if (places.length === 0) return unsure("it lies where ops may not look");
    const found = places.find(({ real }) => statSync(real, { throwIfNoEntry: false }));
    if (found) return this.judgeLine(found, claim);
    if (kind === "link") return isExample ? unsure("it may be a page of a site") : broken("there is no such file");

    this.listed ??= listFiles(folder.locate("."), this.context).then(({ paths }) => paths);
    const files = await this.listed;
    const [match, another] = files.filter((file) =>
      path.endsWith("/") ? `/${file}`.includes(`/${path}`) : file.endsWith(`/${path}`),
    );
    if (match && another && claim.lastLine) return unsure("several files have that name");
    if (match) return this.judgeLine(folder.locate(match), claim);
    // Only a path that would fit in among the project's files is taken for one of them.
    const fits = ({ shown }: Place): boolean =>
      posix.dirname(shown) !== "." &&
      files.some(
        (file) =>
          file.startsWith(`${posix.dirname(shown)}/`) && (path.endsWith("/") || extname(file) === extname(path)),
      );
    const isMeant = !isExample && /[^./]\/./.test(path) && places.some(fits);
    return isMeant ? broken("there is no such file") : unsure("it is not here, and may be an example");
  }

  private judgeLine(place: Place, { lastLine }: PathClaim): Finding {
    if (lastLine === undefined) return HOLDS;
    const lines = countLines(decodeText(this.context.files.read(place) ?? Buffer.alloc(0)));
    return lastLine <= lines ? HOLDS : broken(`${place.shown} has ${plural(lines, "line")}`);
  }
}
