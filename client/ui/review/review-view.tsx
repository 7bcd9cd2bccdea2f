import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { plural } from "../../../protocol/text.ts";
import type { Desk } from "../../core/review/desk.ts";
import { noChangesLine, totalLine } from "../../display/diff.ts";
import type { DiffLayout } from "../code/diff.tsx";
import { Said } from "../code/said.tsx";
import { Await, Badge, Button, Empty, Notice, Tabs, useDraft, useUi } from "../kit/index.ts";
import { FileList } from "./file-list.tsx";
import { Hunks, StrayComments } from "./hunks.tsx";
import { hunkShortcuts, KeysDialog, type Shortcut, useShortcuts } from "./keys.tsx";
import { Landing } from "./landing.tsx";
import { LiveReview } from "./live-review.ts";
import "./review.css";
import { DiscardDialog, LandDialog, RestoreButton } from "./worktree-dialogs.tsx";

const LAYOUTS: Record<DiffLayout, string> = { unified: "Unified", split: "Side by side" };

interface Props {
  live: LiveReview;
  desk: Desk;
  info: SessionInfo;
}

/** A session's changes by file and hunk, as they are now, and the landing of its worktree. */
export function ReviewView({ sessionId }: { sessionId: string }): JSX.Element {
  const { client, host, epoch } = useUi();
  const [, redraw] = useState({});
  const live = useMemo(() => new LiveReview(client, host, sessionId, () => redraw({})), [client, sessionId]);
  const reload = (): void => live.refresh();
  useEffect(reload, [live, epoch]);
  useEffect(() => {
    // No event tells of what the user edits in another window.
    addEventListener("focus", reload);
    return () => {
      removeEventListener("focus", reload);
      live.close();
    };
  }, [live]);
  const { desk, info, loadError: error } = live;
  return (
    <div class="view wide review">
      <Await loaded={{ data: desk && info && { desk, info }, error, reload }}>
        {(data) => <Changes key={sessionId} live={live} {...data} />}
      </Await>
    </div>
  );
}

function Changes({ live, desk, info }: Props): JSX.Element {
  const [chosen, setLayout] = useDraft("review-layout");
  const [dialog, setDialog] = useState<"land" | "discard" | "keys">();
  const { review, stops, comments } = desk;
  const { sessionId, worktree } = info;
  const layout = chosen === "split" ? "split" : "unified";
  const canLand = worktree?.state === "open" && !info.landing?.step && !live.feed?.view.landing;
  const isDiscarded = worktree?.state === "discarded";
  const hunks = stops.flatMap(({ hunk }) => hunk ?? []);
  const kept = hunks.filter(({ isKept }) => isKept).length;
  const shortcuts: Shortcut[] = [
    ...hunkShortcuts(live, desk),
    { keys: ["v"], does: "Side by side, or unified", run: () => setLayout(layout === "split" ? "unified" : "split") },
    {
      keys: ["L"],
      does: "Land the worktree",
      run: () => (canLand ? setDialog("land") : live.say("There is nothing to land now.")),
    },
    { keys: ["?"], does: "Show these keys", run: () => setDialog("keys") },
  ];
  useShortcuts(live, shortcuts);
  const onClose = (): void => setDialog(undefined);
  const onDone = (text: string): void => {
    live.say(text);
    live.refresh();
  };
  const target = { sessionId, branch: worktree?.branch ?? "", onClose, onDone };
  return (
    <>
      <div class="row wrap review-bar">
        {stops.length > 0 && <strong class="review-total">{totalLine(review)}</strong>}
        {hunks.length > 0 && review.source !== "landed" && (
          <Badge tone={kept === hunks.length ? "ok" : "neutral"}>
            {kept} of {hunks.length} kept
          </Badge>
        )}
        {info.state === "running" && (
          <Badge tone="accent" icon="spinner">
            The agent is at work
          </Badge>
        )}
        <div class="row wrap review-tools">
          {stops.length > 0 && (
            <>
              <span class="review-for-keys">
                <Button kind="quiet" icon="question" label="Keys" onClick={() => setDialog("keys")} />
              </span>
              <Tabs label="Layout" options={LAYOUTS} value={layout} onChange={setLayout} />
            </>
          )}
          {canLand && (
            <div class="row review-end">
              <Button icon="trash" onClick={() => setDialog("discard")}>
                <span class="review-word">Discard</span>
              </Button>
              <Button kind="primary" icon="land" onClick={() => setDialog("land")}>
                Land
              </Button>
            </div>
          )}
        </div>
      </div>
      {live.feed && <Landing info={info} view={live.feed.view} />}
      {isDiscarded && (
        <Empty icon="trash" title={`${worktree.branch} was discarded`}>
          <div class="stack review-restore">
            Its work is kept until you delete it.
            <RestoreButton sessionId={sessionId} onDone={onDone} />
          </div>
        </Empty>
      )}
      <Notice tone="warn">{review.notes.join("\n")}</Notice>
      <StrayComments live={live} desk={desk} />
      {stops.length > 0 ? (
        <div class="review-body">
          <FileList live={live} desk={desk} />
          <Hunks live={live} desk={desk} layout={layout} />
        </div>
      ) : (
        !isDiscarded && (
          <Empty icon="file" title="No changes">
            {noChangesLine(review)}
          </Empty>
        )
      )}
      <Tray live={live} desk={desk} />
      {dialog === "keys" && <KeysDialog shortcuts={shortcuts} onClose={onClose} />}
      {dialog === "discard" && <DiscardDialog {...target} />}
      {dialog === "land" && (
        <LandDialog
          {...target}
          base={worktree?.base}
          warnings={
            comments.size > 0 ? [`You have ${plural(comments.size, "comment")} that the agent has not seen.`] : []
          }
        />
      )}
    </>
  );
}

/** What has just happened and what is still to be sent, in sight however far the hunks are scrolled. */
function Tray({ live, desk }: Omit<Props, "info">): JSX.Element {
  const { result } = live;
  const { size } = desk.comments;
  const canUndo = live.offersUndo && desk.canUndo && desk.review.source !== "landed";
  return (
    <div class={`review-tray row wrap ${result || size > 0 || canUndo ? "is-shown" : ""}`}>
      <p class={`lines small ${result?.isError ? "text-danger" : ""}`} role="status">
        {result && <Said text={result.text} />}
      </p>
      {canUndo && (
        <Button icon="undo" onClick={() => live.undo()}>
          Undo revert
        </Button>
      )}
      {size > 0 && (
        <Button kind="primary" icon="send" disabled={live.isSending} onClick={() => live.send()}>
          Send {plural(size, "comment")}
        </Button>
      )}
      {(result || canUndo) && (
        <Button kind="quiet" isCompact icon="close" label="Dismiss" onClick={() => live.dismiss()} />
      )}
    </div>
  );
}
