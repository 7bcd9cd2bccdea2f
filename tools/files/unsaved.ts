import type { Place } from "../folder.ts";
import { type ReadHost, ToolError } from "../tool.ts";

const UNSAVED_NOTE =
  "\n[This is the text in the user's editor. The disk differs, so the file cannot be changed until they save or reload it.]";

const SILENT_NOTE =
  "\n[This is the text on disk. The user's editor does not answer, so it may hold unsaved changes, and no file can be changed until it answers or is closed.]";

/** An editor has not said what it holds. A read can do without the answer, and a write cannot. */
export class SilentEditor extends ToolError {
  constructor({ shown }: Place) {
    super(
      `The user's editor did not say whether ${shown} is saved. Nothing was written. Try again, or ask them to close it.`,
    );
  }
}

/** For a read: the editor's text if it is to replace the disk's, and what to tell the model. */
export async function editorView(
  place: Place,
  unsavedText: ReadHost["unsavedText"],
): Promise<{ text?: string; note: string } | undefined> {
  try {
    const text = await unsavedText?.(place);
    return text === undefined ? undefined : { text, note: UNSAVED_NOTE };
  } catch (error) {
    if (error instanceof SilentEditor) return { note: SILENT_NOTE };
    throw error;
  }
}

/** Nobody can tell which of the two is the newer, so writing either could lose the other. */
export async function refuseIfUnsaved(place: Place, host: ReadHost): Promise<void> {
  if ((await host.unsavedText?.(place)) === undefined) return;
  throw new ToolError(
    `${place.shown} has unsaved changes in the user's editor. Nothing was written. Ask them to save or reload it; do not change it with a command.`,
  );
}
