export { API_KEY, CLI, CLI_COMMAND, type Harness, isExecutable, ROOT, startHearth } from "./harness.ts";
export { ScriptedModel } from "./model.ts";
export { hasProgram, isAlive, PATIENT, until } from "./processes.ts";
export { call, deferred, type ModelRequest, type Reply } from "./script.ts";
export { nextApproval, ofType, startSession, untilIdle, YOLO } from "./sessions.ts";
export { hasTmux } from "./terminal.ts";
