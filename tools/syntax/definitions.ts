import type { Node } from "web-tree-sitter";
import type { Grammar } from "./languages.ts";

export interface Definition {
  kind: string;
  name: Node | null | undefined;
  /** How it is shown, where the name alone says too little. */
  label?: string;
  /** The whole definition, where that is more than the node that was found. */
  whole?: Node;
}

/** By type of node: its kind, if its `name` field says the rest, or a function that looks closer. */
type Rules = Record<string, string | ((node: Node) => Definition | undefined)>;

const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

const FUNCTION_VALUES = new Set(["arrow_function", "function_expression", "generator_function"]);
const WRAPPERS = new Set(["parenthesized_expression", "as_expression", "satisfies_expression"]);

function kindOfValue(value: Node | null | undefined): string | undefined {
  if (!value) return undefined;
  if (WRAPPERS.has(value.type)) return kindOfValue(value.firstNamedChild);
  if (value.type === "class") return "class";
  return FUNCTION_VALUES.has(value.type) ? "function" : undefined;
}

/** A name that is given a function or a class. */
function binding(nameField: string, valueField: string): (node: Node) => Definition | undefined {
  return (node) => {
    const kind = kindOfValue(field(node, valueField));
    return kind ? { kind, name: field(node, nameField) } : undefined;
  };
}

/** Constants count if exported, or if they are made from functions, as in `memo(() => …)` or `{ run() {} }`. */
function variable(node: Node): Definition | undefined {
  const name = field(node, "name");
  const value = field(node, "value");
  if (name?.type !== "identifier") return undefined;
  const kind = kindOfValue(value);
  if (kind) return { kind, name };
  const declaration = node.parent;
  const scope = declaration?.parent?.type;
  const counts = scope === "export_statement" || (scope === "program" && holdsCode(value));
  return counts ? { kind: declaration?.firstChild?.text ?? "const", name } : undefined;
}

function holdsCode(value: Node | undefined): boolean {
  if (!value) return false;
  if (value.type === "method_definition" || kindOfValue(value)) return true;
  if (value.type === "object" || value.type === "arguments") return value.namedChildren.some(holdsCode);
  return holdsCode(field(value, "arguments") ?? field(value, "value"));
}

function defaultExport(node: Node): Definition | undefined {
  const kind = kindOfValue(field(node, "value"));
  return kind ? { kind, name: node.children.find(({ type }) => type === "default") } : undefined;
}

const JAVASCRIPT: Rules = {
  class_declaration: "class",
  function_declaration: "function",
  generator_function_declaration: "function",
  method_definition: "method",
  variable_declarator: variable,
  export_statement: defaultExport,
  field_definition: binding("property", "value"),
  assignment_expression: binding("left", "right"),
  pair: binding("key", "value"),
};

const TYPESCRIPT: Rules = {
  ...JAVASCRIPT,
  abstract_class_declaration: "class",
  abstract_method_signature: "method",
  method_signature: "method",
  function_signature: "function",
  public_field_definition: binding("name", "value"),
  interface_declaration: "interface",
  type_alias_declaration: "type",
  enum_declaration: "enum",
  internal_module: "namespace",
  module: "module",
};

function decorated(kind: string): (node: Node) => Definition {
  return (node) => {
    const { parent } = node;
    return { kind, name: field(node, "name"), whole: parent?.type === "decorated_definition" ? parent : node };
  };
}

function goMethod(node: Node): Definition {
  const name = field(node, "name");
  const receiver = field(node, "receiver")?.descendantsOfType("type_identifier")[0];
  return { kind: "method", name, label: receiver && `${receiver.text}.${name?.text}` };
}

function goType(node: Node): Definition {
  const kind = /^(struct|interface)_type$/.exec(field(node, "type")?.type ?? "")?.[1] ?? "type";
  return { kind, name: field(node, "name") };
}

function rustImpl(node: Node): Definition {
  const name = field(node, "type");
  const trait = field(node, "trait");
  return { kind: "impl", name, label: trait && `${trait.text} for ${name?.text}` };
}

/** A definition or a prototype, but no pointer to a function, and no local `Lock lock(mutex);`. */
function cFunction(node: Node): Definition | undefined {
  const name = field(node, "declarator");
  if (name?.type === "parenthesized_declarator") return undefined;
  let whole = node.parent;
  while (whole?.type.endsWith("_declarator")) whole = whole.parent;
  if (!whole || !["function_definition", "declaration", "field_declaration"].includes(whole.type)) return undefined;
  if (whole.type === "declaration" && whole.parent?.type === "compound_statement") return undefined;
  return { kind: "function", name, whole };
}

/** Only with a body: `struct stat info;` defines no type. */
function cType(node: Node): Definition | undefined {
  if (!field(node, "body")) return undefined;
  const { parent } = node;
  const alias = parent?.type === "type_definition" ? field(parent, "declarator") : undefined;
  return { kind: node.type.replace("_specifier", ""), name: field(node, "name") ?? alias };
}

function rubySingleton(node: Node): Definition {
  const name = field(node, "name");
  return { kind: "method", name, label: `${field(node, "object")?.text}.${name?.text}` };
}

const CLASSES: Rules = {
  class_declaration: "class",
  interface_declaration: "interface",
  enum_declaration: "enum",
  method_declaration: "method",
};

export const DEFINITIONS: Record<Grammar, Rules> = {
  bash: { function_definition: "function" },
  "c-sharp": {
    ...CLASSES,
    namespace_declaration: "namespace",
    file_scoped_namespace_declaration: "namespace",
    struct_declaration: "struct",
    record_declaration: "record",
    delegate_declaration: "delegate",
    constructor_declaration: "method",
    property_declaration: "property",
    local_function_statement: "function",
  },
  cpp: {
    function_declarator: cFunction,
    class_specifier: cType,
    struct_specifier: cType,
    union_specifier: cType,
    enum_specifier: cType,
    namespace_definition: "namespace",
    preproc_function_def: "macro",
  },
  go: {
    function_declaration: "function",
    method_declaration: goMethod,
    method_elem: "method",
    type_spec: goType,
    type_alias: "type",
  },
  java: {
    ...CLASSES,
    record_declaration: "record",
    annotation_type_declaration: "interface",
    constructor_declaration: "method",
    compact_constructor_declaration: "method",
  },
  javascript: JAVASCRIPT,
  php: { ...CLASSES, namespace_definition: "namespace", trait_declaration: "trait", function_definition: "function" },
  python: { class_definition: decorated("class"), function_definition: decorated("function") },
  ruby: {
    module: "module",
    class: "class",
    singleton_class: (node) => ({ kind: "class <<", name: field(node, "value") }),
    method: "function",
    singleton_method: rubySingleton,
  },
  rust: {
    mod_item: "mod",
    struct_item: "struct",
    enum_item: "enum",
    union_item: "union",
    trait_item: "trait",
    type_item: "type",
    impl_item: rustImpl,
    function_item: "function",
    function_signature_item: "function",
    macro_definition: "macro",
  },
  tsx: TYPESCRIPT,
  typescript: TYPESCRIPT,
};
