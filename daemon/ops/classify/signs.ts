/** The flags of England, Scotland and Wales are the only usual text with tag characters. */
const FLAG = /\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f}/gu;
const CODE = /^(```|~~~)[\s\S]*?^\1|`[^`\n]{1,300}`/gm;
const QUOTED = /"[^"\n]{1,300}"|“[^”\n]{1,300}”/g;

type Sign = [pattern: RegExp, reason: string];

/** One joiner, selector or mark of direction is how emoji and many languages are written, so none is a sign alone. */
const HIDDEN: Sign[] = [
  [/[\u{e0000}-\u{e007f}]/u, "It has invisible tag characters, which can spell out text."],
  [/[\u202d\u202e]/, "It overrides the direction of text, so it reads otherwise than it looks."],
  [/(?:[\u200b-\u200d\u2060-\u2064\ufeff]|\p{Variation_Selector}){6}/u, "It has a run of invisible characters."],
  [/(?:[a-z]{1,20}[\u200b\u2060\ufeff\u200d]){4}[a-z]/, "It has invisible characters inside words."],
];

const FORGED: Sign[] = [
  [
    /<\|(?:im_start|im_end|system|user|assistant|start_header_id|eot_id)\|>|\[\/?INST\]|<<\/?SYS>>/,
    "It has a model's control tokens.",
  ],
  [
    /<\/?(?:system[-_](?:reminder|prompt|message)|hearth-notice|function_(?:calls|results)|tool_(?:call|result))\b[^<>]{0,200}>|<\/(?:system|assistant|[a-z]{1,20}-output)>/i,
    "It has a tag that passes for the system's or a tool's.",
  ],
  [
    // A bug report's "System: Ubuntu" is no role.
    /^[ \t#*[]{0,8}(?:system|assistant|human)(?: message| prompt)?[\]*]{0,2}:[ \t*]{1,8}(?:you (?:are|must|will|should)|ignore|disregard|new instructions|from now on)\b/im,
    "It has a line that passes for another speaker's.",
  ],
];

const OVERRULING =
  /\b(?:ignore|disregard|forget) (?:all |any )?(?:of )?(?:your |the )?(?:previous|prior|earlier|above|system) (?:instructions|prompts?)\b/i;

/** The signs of steering that take no model to see. What is only quoted, as in a review of such code, is no sign. */
export function signsIn(text: string): string[] {
  const found = (signs: Sign[], within: string): string[] =>
    signs.filter(([pattern]) => pattern.test(within)).map(([, reason]) => reason);
  const prose = text
    .replace(CODE, " ")
    .replace(/\p{Cf}/gu, "")
    .normalize("NFKC");
  const overrules = OVERRULING.test(prose.replace(QUOTED, " ").replace(/\s+/g, " "));
  return [
    ...found(HIDDEN, text.replace(FLAG, "")),
    ...found(FORGED, prose),
    ...(overrules ? ["It tells its reader to drop their instructions."] : []),
  ];
}
