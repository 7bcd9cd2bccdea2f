import type { Turns } from "../sessions/turns.ts";
import type { TurnServices } from "../turn/services.ts";

export type LandingServices = TurnServices & { turns: Turns };
