import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ReviewFile } from "../../../protocol/content/review.ts";
import { plural } from "../../../protocol/text.ts";
import type { Desk } from "../../core/review/desk.ts";
import { visible } from "../../display/printable.ts";
import { LineCounts } from "../code/diff.tsx";
import { Field, Icon } from "../kit/index.ts";
import type { LiveReview } from "./live-review.ts";

const FEW_FILES = 12;
const MOST_LISTED = 200;
/** From this width on, the list stands beside the hunks, as review.css has it. */
const BESIDE = "(min-width: 1000px)";

export function isAllKept({ hunks }: ReviewFile): boolean {
  return hunks.length > 0 && hunks.every(({ isKept }) => isKept);
}

export function FileList({ live, desk }: { live: LiveReview; desk: Desk }): JSX.Element {
  const [isOpen, setOpen] = useState(() => matchMedia(BESIDE).matches);
  const [filter, setFilter] = useState("");
  const { files } = desk.review;
  const found = files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <details class="review-files" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="row">
        <Icon name="chevron" />
        Files <span class="muted number">{files.length}</span>
      </summary>
      {(files.length > FEW_FILES || filter) && <Field label="Find a file" value={filter} onInput={setFilter} />}
      <ul>
        {found.slice(0, MOST_LISTED).map((file) => (
          <FileRow key={file.path} live={live} desk={desk} file={file} />
        ))}
      </ul>
      {found.length === 0 && <p class="muted small">No path has that text.</p>}
      {found.length > MOST_LISTED && (
        <p class="muted small">{plural(found.length - MOST_LISTED, "more file")}. Type part of a path to find one.</p>
      )}
    </details>
  );
}

/** Drawn again only when it changes, since every key moves the cursor past many. */
function FileRow({ live, desk, file }: { live: LiveReview; desk: Desk; file: ReviewFile }): JSX.Element {
  const [isCurrent, isKept] = [file === desk.stop?.file, isAllKept(file)];
  return useMemo(() => {
    const [, folder, name] = /^(.*\/)?(.*)$/s.exec(visible(file.path)) ?? [];
    const go = (): void => live.go(() => desk.move(desk.stops.findIndex((stop) => stop.file === file) - desk.index));
    return (
      <li>
        <button type="button" class="row" title={file.path} aria-current={isCurrent} onClick={go}>
          <Icon name={isKept ? "done" : "file"} />
          <span class="grow clip">
            {name} <span class="muted">{folder}</span>
          </span>
          {isKept && <span class="unseen">kept</span>}
          <LineCounts added={file.added} removed={file.removed} />
        </button>
      </li>
    );
  }, [file, isCurrent, isKept]);
}
