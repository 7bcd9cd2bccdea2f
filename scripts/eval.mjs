// Usage: npm run eval -- SOURCE --out FOLDER. docs/inside/evaluation.md has the rest.
import { importSource } from "./import-source.mjs";

// npm runs scripts in the package's folder, but paths are meant from where the command was typed.
process.chdir(process.env.INIT_CWD ?? ".");
process.exitCode = await (await importSource("test/eval/main.ts")).main(process.argv.slice(2));
