// What stands between the user and a first prompt, each with its way out.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { isError } from "../../../../protocol/errors.ts";
import { printable } from "../../../display/printable.ts";
import { Command } from "../../../ui/code/code.tsx";
import { Button, Empty, Notice, useLoad } from "../../../ui/kit/index.ts";
import type { Link } from "../wire/messages.ts";
import { act } from "./editor.ts";

const INSTALL =
  'url="git+file://$PWD"\nnpm install --global --install-links --allow-scripts="better-sqlite3,$url" "$url"';
const KEY_EVERY_MS = 2000;

export function LinkNotice({ link }: { link: Link }): JSX.Element | null {
  switch (link.state) {
    case "connected":
      return null;
    case "connecting":
      return <Notice icon="spinner">Starting the daemon…</Notice>;
    case "stopped":
      return (
        <Notice>
          <p>The daemon is not running.</p>
          <Button onClick={act("start")}>Start it</Button>
        </Notice>
      );
    case "untrusted":
      return (
        <Empty icon="alert" title="This workspace is not trusted">
          <p>Hearth runs commands and changes files, so it does nothing in Restricted Mode.</p>
          <Button kind="primary" onClick={act("trust")}>
            Manage Workspace Trust
          </Button>
        </Empty>
      );
    case "missing":
      return (
        <Empty icon="flame" title="Hearth was not found">
          <p>{printable(link.reason)}</p>
          <p>Install it on the machine that holds this workspace. In a clone of its repository:</p>
          <Command text={INSTALL} />
          <Button kind="primary" onClick={act("start")}>
            Try again
          </Button>
          <Button onClick={act("settings")}>Set its path</Button>
        </Empty>
      );
    case "failed":
      return (
        <Notice tone="danger">
          <p>{printable(link.reason)}</p>
          <Button onClick={act("start")}>Try again</Button>
        </Notice>
      );
  }
}

export function NoFolder(): JSX.Element {
  return (
    <Empty icon="folder" title="No folder is open">
      <Button kind="primary" onClick={act("openFolder")}>
        Open a folder
      </Button>
    </Empty>
  );
}

/** Shows while a turn here would have neither a key nor a local model. A prompt names any other fault itself. */
export function SignIn({ cwd, sessionId }: { cwd: string; sessionId?: string }): JSX.Element | null {
  const lack = useLoad(
    (client) =>
      client.call("auth/require", { cwd, sessionId }).then(
        () => ({ reason: "" }),
        (error) => ({ reason: isError(error, "NoCredentials") ? error.message : "" }),
      ),
    [cwd, sessionId],
  );
  useEffect(() => {
    const timer = lack.data?.reason ? setTimeout(lack.reload, KEY_EVERY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [lack.data]);
  if (!lack.data?.reason) return null;
  return (
    <Notice tone="warn">
      <p>{printable(lack.data.reason)}</p>
      <Button kind="primary" onClick={act("signIn")}>
        Sign in
      </Button>
    </Notice>
  );
}
