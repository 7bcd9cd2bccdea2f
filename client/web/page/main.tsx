import { type ComponentChildren, render } from "preact";
import { messageOf } from "../../../protocol/errors.ts";
import { Failure, Loading, type Ui, UiContext } from "../../ui/kit/index.ts";
import { connectPage } from "./connect.ts";
import { host } from "./host.ts";
import { Shell } from "./shell.tsx";

function showAlone(state: ComponentChildren): void {
  render(
    <main class="alone">
      <h1 class="unseen">Hearth</h1>
      {state}
    </main>,
    document.body,
  );
}

function show(ui: Ui, isLost: boolean): void {
  render(
    <UiContext.Provider value={ui}>
      <Shell isLost={isLost} />
    </UiContext.Provider>,
    document.body,
  );
}

showAlone(<Loading label="Connecting" />);
try {
  let ui: Ui | undefined;
  const client = await connectPage((state) => {
    if (!ui) return;
    if (state === "restored") ui = { ...ui, epoch: ui.epoch + 1 };
    show(ui, state === "lost");
  });
  ui = { client, host, epoch: 0 };
  show(ui, false);
} catch (error) {
  showAlone(<Failure error={messageOf(error)} onRetry={() => location.reload()} />);
}
