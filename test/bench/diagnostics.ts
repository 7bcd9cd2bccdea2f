// A warm `diag` after an edit, against cold runs of the same checker. Usage: diagnostics [PASSES]
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, interleaved, printTable, type Rig, ROOT, timed, withRig } from "./rig.ts";

interface Subject {
  name: string;
  /** Copies a real project into the folder. */
  copy(folder: string): void;
  file: string;
  /** A line with a type error that names `marker`. */
  fault(marker: string): string;
  cold: string[];
  /** The same for the one file, where the checker can do that with the project's settings. */
  coldOnFile?: string[];
}

const PYTHON_FILE = "pip/_internal/req/req_install.py";

const SUBJECTS: Subject[] = [
  {
    name: "pyright on pip",
    copy(folder) {
      const pip = execFileSync("python3", ["-c", "import pip; print(pip.__path__[0])"], { encoding: "utf8" }).trim();
      cpSync(pip, join(folder, "pip"), { recursive: true });
      writeFileSync(join(folder, "pyrightconfig.json"), JSON.stringify({ include: ["pip/_internal"] }));
    },
    file: PYTHON_FILE,
    fault: (marker) => `print(${marker})\n`,
    cold: ["pyright"],
    coldOnFile: ["pyright", PYTHON_FILE],
  },
  {
    name: "tsc on Hearth",
    copy(folder) {
      for (const part of ["client", "daemon", "protocol", "tools", "package.json", "tsconfig.json"]) {
        cpSync(join(ROOT, part), join(folder, part), { recursive: true });
      }
    },
    file: "tools/runner/stage.ts",
    fault: (marker) => `console.log(${marker});\n`,
    cold: ["tsc", "--noEmit"],
  },
];

async function measure(rig: Rig, subject: Subject, passes: number) {
  const cwd = join(rig.scratch, subject.cold[0]);
  const env = rig.env("hearth");
  subject.copy(cwd);
  symlinkSync(realpathSync(join(ROOT, "node_modules")), join(cwd, "node_modules"));
  await rig.time([process.execPath, CLI, "trust", cwd, "--yes"], env);
  const hearth = await rig.connect("hearth");
  const original = readFileSync(join(cwd, subject.file), "utf8");
  let edits = 0;

  /** Each run follows a new edit, and must report the fault that it brought. */
  const afterEdit = (run: () => Promise<string>) => () => {
    const marker = `missing${++edits}`;
    writeFileSync(join(cwd, subject.file), original + subject.fault(marker));
    return timed(async () => {
      const output = await run();
      if (!output.includes(marker)) throw new Error(`${subject.name} missed ${marker}:\n${output}`);
    });
  };
  const cold = ([program, ...args]: string[]) =>
    afterEdit(
      async () => spawnSync(join(cwd, "node_modules/.bin", program), args, { cwd, env, encoding: "utf8" }).stdout,
    );
  const warm = afterEdit(async () => {
    const calls = [{ tool: "diag", input: { path: subject.file } }];
    return (await hearth.call("tools/run", { cwd, calls })).results[0].text;
  });

  const first = await warm();
  const { coldOnFile } = subject;
  const ms = await interleaved(
    { warm, cold: cold(subject.cold), ...(coldOnFile && { file: cold(coldOnFile) }) },
    passes,
    1,
  );
  hearth.close();
  const beside = (coldMs?: number) => (coldMs ? [coldMs, coldMs / ms.warm] : ["", ""]);
  return [subject.name, first, ms.warm, ...beside(ms.cold), ...beside(ms.file)];
}

export function main([passes = "5"]: string[]): Promise<void> {
  return withRig(async (rig) => {
    const rows = [["median ms", "first diag", "warm diag", "cold, project", "times", "cold, one file", "times"]];
    for (const subject of SUBJECTS) rows.push(await measure(rig, subject, Number(passes)));
    printTable(rows);
  });
}
