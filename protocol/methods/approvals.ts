import * as z from "zod";
import { ApprovalRequest, Decision } from "../content/event-parts.ts";
import { Effect, Permission, RuleScope, RuleText } from "../settings/permissions.ts";
import { cwd, type MethodEntry, sessionId } from "./entry.ts";

export const Approval = z.object({ sessionId: z.string(), ...ApprovalRequest.shape }).meta({ id: "Approval" });
export type Approval = z.infer<typeof Approval>;

export const APPROVAL_METHODS = {
  "approval/list": {
    about: "The open approvals, oldest first.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId: sessionId.optional() }),
    result: z.object({ approvals: z.array(Approval) }),
  },
  "approval/diff": {
    about: "The whole diff of an open approval, in parts that join to one text.",
    agents: "refused",
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ approvalId: z.string().min(1), part: z.int().min(1).optional().describe("Default 1.") }),
    result: z.object({ text: z.string(), parts: z.int() }),
  },
  "approval/answer": {
    about: "Answers an approval and lets its turn go on. The first answer wins.",
    agents: "refused",
    effect: "write",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({
      approvalId: z.string().min(1),
      decision: Decision,
      feedback: z.string().optional(),
      project: z.boolean().optional().describe("With `always`: save its rules for the project."),
    }),
    result: z.object({ approvalId: z.string(), sessionId: z.string() }),
  },
  "permissions/list": {
    about: "The rules that hold in a folder, or in a session, in the order in which they are applied.",
    agents: { cwd: "ownFolder", sessionId: "ownSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd: cwd.optional(), sessionId: sessionId.optional() }),
    result: z.object({ rules: z.array(Permission) }),
  },
  "permissions/add": {
    about: "Adds a rule, which holds at once. An agent may add only ask and deny rules.",
    agents: {
      cwd: "ownFolder",
      sessionId: "ownSession",
      effect: { mayNot: "add an allow rule", value: "allow" },
      scope: { mayNot: "change the config", value: "user" },
    },
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      cwd: cwd.optional(),
      sessionId: sessionId.optional(),
      effect: Effect,
      rule: RuleText,
      scope: RuleScope,
    }),
    result: Permission,
  },
  "permissions/remove": {
    about:
      "Removes a rule from `scope`, or else from the session and the project. The user's goes only if they lack it.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      cwd: cwd.optional(),
      sessionId: sessionId.optional(),
      rule: RuleText,
      scope: RuleScope.optional(),
    }),
    result: z.object({ removed: z.array(Permission) }),
  },
} as const satisfies Record<string, MethodEntry>;
