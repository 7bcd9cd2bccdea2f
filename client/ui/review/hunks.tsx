import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { ReviewFile } from "../../../protocol/content/review.ts";
import { plural } from "../../../protocol/text.ts";
import type { Desk, Stop } from "../../core/review/desk.ts";
import { visible } from "../../display/printable.ts";
import { type DiffLayout, HunkView, LineCounts } from "../code/diff.tsx";
import { Badge, Button, Icon, useUi } from "../kit/index.ts";
import { isAllKept } from "./file-list.tsx";
import type { LiveReview } from "./live-review.ts";
import { partAround } from "./parts.ts";

const LONGEST_COMMENT = 20_000;

interface Shared {
  live: LiveReview;
  desk: Desk;
  layout: DiffLayout;
}

/** The part of the review that holds the cursor. */
export function Hunks(shared: Shared): JSX.Element {
  const { live, desk } = shared;
  const element = useRef<HTMLDivElement>(null);
  const { start, end } = partAround(desk.stops, desk.index);
  const stops = desk.stops.slice(start, end);
  useLayoutEffect(() => {
    const cursor = element.current?.querySelector<HTMLElement>('.review-stop[aria-current="true"]');
    if (live.moves === 0) return;
    cursor?.focus({ preventScroll: true });
    cursor?.scrollIntoView({ block: cursor.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
  }, [live.moves]);
  const goTo = (index: number): void => live.go(() => desk.move(index - desk.index));
  return (
    <div class="stack review-hunks" ref={element}>
      {start > 0 && <Button onClick={() => goTo(start - 1)}>Show earlier changes ({start})</Button>}
      {[...new Set(stops.map(({ file }) => file))].map((file) => (
        <div class="card review-file" key={file.path}>
          <FileHead {...shared} file={file} />
          {file.note && <p class="review-note muted small lines">{file.note}</p>}
          {stops.map(
            (stop, index) =>
              stop.file === file && <StopView {...shared} key={stop.hunk?.hunkId} stop={stop} index={start + index} />,
          )}
        </div>
      ))}
      {end < desk.stops.length && (
        <Button icon="down" onClick={() => goTo(end)}>
          Show later changes ({desk.stops.length - end})
        </Button>
      )}
    </div>
  );
}

function FileHead({ live, desk, file }: Shared & { file: ReviewFile }): JSX.Element {
  const { host } = useUi();
  const { path, change, hunks } = file;
  const { cwd, source } = desk.review;
  return (
    <div class="review-file-head row wrap">
      <h2 class="mono lines">{visible(path)}</h2>
      {change !== "changed" && <Badge tone={change === "added" ? "ok" : "danger"}>{change}</Badge>}
      <LineCounts added={file.added} removed={file.removed} />
      <div class="row review-end">
        {host.openFile && change !== "deleted" && (
          <Button kind="quiet" isCompact onClick={() => host.openFile?.({ cwd, path, line: hunks[0]?.newStart })}>
            Open
          </Button>
        )}
        {source !== "landed" && hunks.length > 1 && (
          <>
            <Button kind="quiet" isCompact onClick={() => live.revert(hunks, path)}>
              Revert file
            </Button>
            <Button
              kind="quiet"
              isCompact
              aria-pressed={isAllKept(file)}
              onClick={() => live.keep(hunks, !isAllKept(file))}
            >
              Keep file
            </Button>
          </>
        )}
      </div>
    </div>
  );
}

function StopView({ live, desk, layout, stop, index }: Shared & { stop: Stop; index: number }): JSX.Element {
  const { file, hunk } = stop;
  // A file that is all new or all gone has only one side.
  const shape = file.change === "changed" ? layout : "unified";
  const lines = useMemo(
    () => hunk && <HunkView hunk={hunk} path={file.path} layout={shape} />,
    [hunk?.oldStart, hunk?.newStart, hunk?.lines.join("\n"), shape],
  );
  const take = (): void => {
    desk.index = index;
    live.redraw();
  };
  const place = hunk ? `Line ${Math.max(1, hunk.newStart)}` : "No lines to show";
  const isOpen = hunk && desk.review.source !== "landed";
  return (
    <fieldset
      class="review-stop"
      tabIndex={-1}
      aria-label={`${place} of ${visible(file.path)}`}
      aria-current={index === desk.index}
      onFocusIn={take}
    >
      <div class="review-stop-head row">
        <span class="muted small number">{place}</span>
        {hunk?.isKept && <Badge tone="ok">Kept</Badge>}
        {isOpen && (
          <div class="row review-end">
            <Button kind="quiet" isCompact icon="comment" onClick={() => live.edit(hunk.hunkId)}>
              <span class="review-word">Comment</span>
            </Button>
            <Button kind="quiet" isCompact icon="undo" onClick={() => live.revert([hunk], file.path)}>
              Revert
            </Button>
            <Button
              kind="quiet"
              isCompact
              icon="check"
              aria-pressed={hunk.isKept}
              onClick={() => live.keep([hunk], !hunk.isKept)}
            >
              Keep
            </Button>
          </div>
        )}
      </div>
      {lines}
      {hunk && (live.editing === hunk.hunkId || desk.comments.has(hunk.hunkId)) && (
        <CommentBox live={live} desk={desk} stop={{ file, hunk }} />
      )}
    </fieldset>
  );
}

function CommentBox({ live, desk, stop }: Omit<Shared, "layout"> & { stop: Required<Stop> }): JSX.Element {
  const { hunkId } = stop.hunk;
  const box = useRef<HTMLTextAreaElement>(null);
  const isEditing = live.editing === hunkId;
  useLayoutEffect(() => {
    if (isEditing) box.current?.focus();
  }, [isEditing]);
  const leave = (): void => live.go(() => live.edit(undefined));
  const remove = (): void => {
    live.dropComment(hunkId);
    leave();
  };
  return (
    <div class="review-comment">
      <textarea
        ref={box}
        class="input"
        rows={2}
        maxLength={LONGEST_COMMENT}
        aria-label="Comment"
        placeholder="What should the agent change here?"
        value={desk.comments.get(hunkId)?.text ?? ""}
        onFocus={() => live.edit(hunkId)}
        onBlur={() => desk.comments.has(hunkId) && live.editing === hunkId && live.edit(undefined)}
        onInput={({ currentTarget }) => live.comment(stop, currentTarget.value)}
        onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && leave()}
      />
      <Button kind="quiet" isCompact icon="trash" label="Remove the comment" onClick={remove} />
    </div>
  );
}

/** Comments outlive their hunks, and are still sent. */
export function StrayComments({ live, desk }: Omit<Shared, "layout">): JSX.Element | null {
  const present = new Set(desk.stops.map(({ hunk }) => hunk?.hunkId));
  const stray = [...desk.comments].filter(([hunkId]) => !present.has(hunkId));
  if (stray.length === 0) return null;
  return (
    <div class="card padded stack">
      <h2>{plural(stray.length, "comment")} on lines that have since changed</h2>
      {stray.map(([hunkId, { path, line, text }]) => (
        <div class="row" key={hunkId}>
          <Icon name="comment" />
          <p class="grow lines">
            <span class="mono muted">
              {visible(path)}:{line}
            </span>{" "}
            {text}
          </p>
          <Button
            kind="quiet"
            isCompact
            icon="trash"
            label="Remove the comment"
            onClick={() => live.dropComment(hunkId)}
          />
        </div>
      ))}
    </div>
  );
}
