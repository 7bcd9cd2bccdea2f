import type { ToolResult } from "../../../protocol/content/content.ts";

/** One call, by itself or in a batch. */
export type Step = Pick<ToolResult, "ok" | "summary" | "details">;

const TEST_COMMANDS = [
  /(py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|bats|prove)/,
  /(npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|mix|zig|make|just|rake|mvnw?|gradlew?|bazel)( [\w:=-]+){0,3}? (test|nextest)[\w:-]*/,
  /(node( --[\w=-]+)* --test|make check|manage\.py test|(run[_-]?)?tests?\.(sh|py|[cm]?js))/,
];
/** What may stand between the start of a command and the program that matters. */
const LEAD = String.raw`(^(shell: )?\$ |[;&|(] *)((\w+=\S*|npx|bunx|time|env|timeout \S+|(\S*/)?(python[\d.]*( -m)?|node|bash|sh)|\w+ (run|exec)) )*(\S*/)?`;
const TEST_RUN = new RegExp(`${LEAD}(${TEST_COMMANDS.map(({ source }) => source).join("|")})(?![\\w./-])`);

export function stepsOf(result: ToolResult): Step[] {
  return result.calls ?? [result];
}

/** A command that was denied, or still runs, has not ended. */
export function isEndedCommand({ details }: Step): boolean {
  return details?.ending !== undefined && details.ending !== "cancelled";
}

export function isTestRun(step: Step): boolean {
  return isEndedCommand(step) && TEST_RUN.test(step.summary);
}

export function hasFailed({ ok, details = {} }: Step): boolean {
  return !ok || details.failedStage !== undefined;
}
