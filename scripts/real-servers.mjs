// Installs llama.cpp, Ollama, Gitea, gh, glab and code-server from conda-forge outside the project, and runs the tests that start them.
import { existsSync, mkdirSync, statSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";

// Each has an environment of its own: Ollama crashes if it finds llama.cpp's libraries beside its own.
const PACKAGES = {
  "llama-server": "llama.cpp=*=cpu*",
  ollama: "ollama=*=cpu*",
  gitea: "gitea=1.25",
  gh: "gh",
  glab: "glab",
  "code-server": "code-server=4.114",
};

const { uid } = userInfo();
const programs = join(tmpdir(), `hearth-real-${uid}`);
const run = execaSync({ stdio: "inherit", preferLocal: true });

mkdirSync(programs, { recursive: true, mode: 0o700 });
if (statSync(programs).uid !== uid) throw new Error(`${programs} is another user's. Set TMPDIR to a folder of yours.`);
for (const [program, spec] of Object.entries(PACKAGES)) {
  const prefix = join(programs, program);
  if (existsSync(join(prefix, "bin", program))) continue;
  const installer = ["micromamba", "mamba", "conda"].find(
    (name) => !execaSync(name, ["--version"], { reject: false }).failed,
  );
  if (!installer) throw new Error(`${program} comes from conda-forge. Install micromamba, mamba or conda first.`);
  run`${installer} create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge ${spec}`;
}

const tests = run({ env: { HEARTH_REAL_SERVERS: programs }, reject: false });
process.exitCode = tests`vitest run --config test/real/vitest.config.ts ${process.argv.slice(2)}`.exitCode ?? 1;
