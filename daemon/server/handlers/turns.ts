import { checkImages } from "../../../protocol/content/image.ts";
import { HearthError } from "../../../protocol/errors.ts";
import { compileOutputSchema } from "../../../protocol/json/output-schema.ts";
import { requireResumable, requireSameServer } from "../../sessions/same-server.ts";
import { withdrawPrompts } from "../../sessions/withdraw.ts";
import type { Handlers } from "../requests/handler.ts";

export const turnHandlers = {
  async "session/prompt"(params, connection, daemon) {
    if (params.outputSchema && (params.delivery === "steer" || params.compact)) {
      throw new HearthError(
        "InvalidParams",
        "An output schema needs a turn of its own, so it cannot steer or compact.",
      );
    }
    if (params.until && (params.delivery === "steer" || params.compact))
      throw new HearthError("InvalidParams", "A goal needs a turn of its own, so it cannot steer or compact.");
    if (params.review && (params.delivery === "steer" || params.compact || params.until || params.outputSchema))
      throw new HearthError("InvalidParams", "A review needs a turn of its own, with no goal or output schema.");
    if (params.gather && (params.delivery === "steer" || params.compact || params.review))
      throw new HearthError("InvalidParams", "A prompt that gathers needs a turn of its own, so it cannot steer.");
    if (params.outputSchema) await compileOutputSchema(params.outputSchema);
    const session = daemon.store.sessions.get(params.sessionId);
    // The new prompt would wait for ever behind one that this client cannot let go on.
    for (const held of daemon.turns.callers.held(session.id, connection.caller))
      requireSameServer(daemon, session, held, connection.env);
    const prompt = { ...params, images: params.images && checkImages(params.images) };
    return { turnId: daemon.turns.prompt(session, prompt, connection.caller) };
  },

  async "session/cancel"({ sessionId, turnId, withdraw }, { name }, daemon) {
    const session = daemon.store.sessions.get(sessionId);
    const withdrawn = withdraw && (await withdrawPrompts(daemon, session, withdraw, name));
    const isLanding = !turnId && daemon.store.landings.underWay().some(({ sessionId }) => sessionId === session.id);
    const wasLanding = isLanding && (await (await daemon.landings.load()).cancel(session.id, name));
    return { cancelled: (await daemon.turns.cancel(session, turnId, name)) || wasLanding, withdrawn };
  },

  async "session/resume"({ sessionId }, connection, daemon) {
    const { store, turns } = daemon;
    const session = store.sessions.get(sessionId);
    const [held] = turns.callers.held(session.id, connection.caller);
    if (held) await requireResumable(daemon, session, held, connection.env);
    turns.resume(session.id, connection.caller);
    return store.sessions.info(session.id);
  },
} satisfies Partial<Handlers>;
