import type { Settings } from "../../protocol/settings/settings.ts";
import type { ForgeAccess } from "../../tools/forge/repository/host.ts";
import type { Store } from "../store/store.ts";
import { toldOf } from "../store/watches.ts";

/** `sessionId` is the lead's, and absent outside a turn. */
export function forgeAccess(store: Store, settings: Settings, sessionId: string | undefined): ForgeAccess {
  return {
    settings,
    posting: (place, body, id) => store.whenWritable().then(() => store.forgePosts.note(place, body, id)),
    async merging(place) {
      await store.whenWritable();
      if (sessionId) store.forgePosts.noteMerge(place, sessionId);
    },
    mayMerge: (name, { number }) =>
      sessionId !== undefined &&
      store.watches.list(sessionId).some((watch) => {
        const { mayMerge, repository } = watch.terms;
        return mayMerge && `${repository?.host}/${repository?.path}` === name && toldOf(watch).number === number;
      }),
  };
}
