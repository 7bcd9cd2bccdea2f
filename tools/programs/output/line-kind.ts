/**
 * `failure` names a failed test or build step. `clue` may explain one, but passing runs print such lines too.
 * `pass` tells of a test that passed, and `frame` is a stack frame outside the project.
 * `summary` counts the tests of a run, and `marks` is a file's line of progress marks with a failure among them.
 */
export type LineKind = "failure" | "summary" | "marks" | "clue" | "pass" | "frame" | "plain";

const JUDGED_CHARACTERS = 300;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** These patterns see a line without its indentation. */
const FAILURE = anyOf(
  /^not ok\b(?!.*# (?:TODO|SKIP))|^Bail out!/, // TAP
  /^[✖✗✘✕×] |^● (?!Console)|^FAIL\b|^\d+\) \S|^\d+ failing/, // node:test, jest, vitest, mocha, rspec
  /^_+ [^\s_].* _+$|^_{2,} \S.* _+$|^(?:FAILED|ERROR):? \S*(?:\.py|test)|^[^\s:]+::.* (?:FAILED|ERROR)\b|\.\.\. (?:FAIL|ERROR)/, // pytest, unittest
  /^--- FAIL|^panic: |^\S+\.go:\d+:\d+: /, // go
  /^\d+\/\d+ Test +#\d+: .*\*\*\*|^\d+ - \S+ \([A-Z][\w ]+\)$/, // CTest
  /^---- .* ----$|^thread .* panicked/, // cargo
  /^(?:Failure|Error):$|^rspec \.\//, // minitest, rspec
  /\berror [A-Z]+\d+:|:\d+: (?:fatal )?error\b|^\d+:\d+ +error |undefined reference to/, // tsc, gcc, eslint, ld
  /^\S*make\S*: \*\*\*|^\[ +FAILED +\]|^\[ERROR\]|^FAILED: | FAILED$|^fatal: |Segmentation fault/,
);
/** Of cargo, git and many more. With indentation, such a line is a field in code or YAML. */
const UNINDENTED_FAILURE = /^error(?:\[\w+\])?: /;
const SUMMARY = anyOf(
  /^[#ℹ] (?:tests|pass|fail) +\d+$|^\d+ (?:passing|pending)\b|^(?:Tests|Test Suites|Test Files):? +\d/,
  /^(?:=+ )?\d+ (?:passed|failed|errors?)(?:,| in )|^Ran \d+ tests? in |^test result: |^\d+ (?:examples|runs), /,
  /^\d+% tests passed|^The following tests FAILED:|^(?:\[\w+\] )?Tests run: \d/,
);
const MARKS = /^\S+\.py [.sxX]*[FE][.sxXFE]*(?: +\[ *\d+%\])?$/;
const CLUE = anyOf(
  /^E {2}|^> {2}|^Traceback |^\S+:\d+: \w*(?:Error|Exception)$|^npm (?:ERR!|error)/,
  /(?:Error|Exception)(?: \[\w+\])?:|\b(?:ERROR|FATAL|FAILED|FAIL)\b|\b(?:error|failed):|\b[1-9]\d* failed/,
  /^(?:[Ee]xpected|[Rr]eceived|[Aa]ctual)\b.{0,12}:/,
);
const PASS = anyOf(
  /^ok\s|^[✓✔√] |^PASS\b|^# Subtest: |^--- PASS|^=== (?:RUN|PAUSE|CONT)|^\[ +(?:RUN|OK) +\]/,
  /\.\.\. ok$|^[^\s:]+::.* PASSED\b|^PASSED |^(?:\S+ )?[.s]+ +\[ *\d+%\]$|^\.{20,}$| s = \.$/,
  /^\d+\/\d+ Test +#\d+: .* Passed |^Start +\d+: \S+$/,
);
/** What TAP prints around a test that passed. */
const TAP_TRIMMING = /^(?:---|\.\.\.|duration_ms: .*|type: '\w+'|1\.\.\d+)$/;
const FRAME = /^(?:at |❯ |\S.* \((?=node:)|(?=node:)).*(?:node_modules[\\/]|\bnode:\w)/;

export function kindOf(line: string, previous: LineKind | undefined): LineKind {
  const text = line.slice(0, JUDGED_CHARACTERS).trim();
  if (PASS.test(text) || (previous === "pass" && TAP_TRIMMING.test(text))) return "pass";
  if (SUMMARY.test(text)) return "summary";
  if (MARKS.test(text)) return "marks";
  if (FAILURE.test(text) || UNINDENTED_FAILURE.test(line)) return "failure";
  if (FRAME.test(text)) return "frame";
  return CLUE.test(text) ? "clue" : "plain";
}

const QUESTION = /(?:\[y[,/]n[^\]]*\]|\(y(?:es)?\/no?[^)]*\))[?:]? *$|\w[?:] (?:[([].*[)\]] )?$/i;
const NO_TERMINAL = /EOF when reading a line|(?:is )?not a (?:tty|terminal)|terminal is required|tty: No such device/i;

/** Whether output that ends in this line has met a question which nobody could answer. */
export function isPrompt(lastLine: string): boolean {
  return lastLine.length <= JUDGED_CHARACTERS && (QUESTION.test(lastLine) || NO_TERMINAL.test(lastLine));
}
