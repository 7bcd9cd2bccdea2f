const CODE = /^ *(`{3,}|~{3,})[\s\S]*?(^ *\1|(?![\s\S]))|`[^`\n]+`/gm;
const ONE_FENCE = /^```\w*\n((?:(?!```)[\s\S])*)```$/;
/** The markup in which models are trained to call, each followed by the start of a call and not by prose. */
const MARKUP = [
  /<tool_call>\s*([{[<]|[\w.-]+\s*[<({\n])/,
  /<function=[\w.-]+>\s*([{<]|$)/,
  /<invoke name="[\w.-]+">\s*</,
  /\[TOOL_CALLS\]\s*([{[]|[\w.-]+[{[])/,
  /<\|python_tag\|>\s*\{/,
];
const ARGUMENT_KEYS = ["arguments", "parameters", "input", "args"];

/** Whether a reply's text tries to call a tool. Code that is quoted among prose only shows a call. */
export function isWrittenCall(text: string, tools: string[]): boolean {
  const said = (ONE_FENCE.exec(text.trim())?.[1] ?? text.replace(CODE, "(code)")).trim();
  if (MARKUP.some((markup) => markup.test(said))) return true;
  const starts = [...said.matchAll(/^[{[]/gm)].map(({ index }) => index);
  return [starts[0], starts.at(-1)].some((start) => start !== undefined && isJsonCall(said.slice(start), tools));
}

function isJsonCall(json: string, tools: string[]): boolean {
  try {
    const value = JSON.parse(json);
    const first = [value.tool_calls ?? value].flat()[0];
    const call = typeof first.function === "object" ? first.function : first;
    const name = String(call.name ?? call.tool).toLowerCase();
    // A tool's definition has a name and parameters too.
    const hasArguments = ARGUMENT_KEYS.some((key) => key in call) && !("description" in call);
    return hasArguments && tools.some((tool) => tool.toLowerCase() === name);
  } catch {
    return false;
  }
}
