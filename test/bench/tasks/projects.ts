// The open-source projects of the recorded tasks. Each is fetched once into a cache folder; none is in this repository.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const CACHE = process.env.HEARTH_BENCH_PROJECTS ?? join(homedir(), ".cache", "hearth-bench-projects");
const PYTHON = join(CACHE, "python");

/** The `PATH` of the projects' commands. */
export const PATH = `${dirname(process.execPath)}:${PYTHON}/bin:/usr/bin:/bin`;

export interface Project {
  /** The release and its licence. */
  credit: string;
  /** A shell script that leaves the release in `project`, and its npm packages in `node_modules` beside that. */
  fetch: string;
  /** Passes only if the whole suite does. */
  test: string;
}

/** Unpacks the upstream archive of a Debian 12 source package, through the machine's mirrors and with lists of its own. */
const debianSource = (name: string, archive: string) => `
  mkdir -p lists/partial sources project
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Codename: bookworm' |
    sort -u > sources.list
  apt="apt-get -qq -o Dir::Etc::SourceList=$PWD/sources.list -o Dir::Etc::SourceParts=$PWD/sources"
  apt="$apt -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD"
  $apt update
  $apt source --download-only ${name}
  tar xf '${archive}' --strip-components 1 -C project
  rm -rf lists *.bin`;

const NPM_INSTALL = "npm install --silent --no-audit --ignore-scripts --prefix .";

export const PROJECTS: Record<string, Project> = {
  qs: {
    credit: "qs 6.13.0, with the lib/ of 6.11.0 (BSD-3-Clause)",
    fetch: `
      npm pack --silent qs@6.13.0 qs@6.11.0
      mkdir project
      tar xf qs-6.13.0.tgz --strip-components 1 -C project
      tar xf qs-6.11.0.tgz --strip-components 1 -C project package/lib
      ${NPM_INSTALL} tape@5.11.0 nyc@10.3.2 side-channel@1.1.1 es-value-fixtures@1.7.1 for-each@0.3.5 \
        has-override-mistake@1.0.1 has-property-descriptors@1.0.2 has-symbols@1.1.0 iconv-lite@0.5.2 \
        mock-property@1.1.2 object-inspect@1.14.0 safer-buffer@2.1.2`,
    test: "npx tape 'test/**/*.js'",
  },
  express: {
    credit: "Express 4.18.2 (MIT)",
    // Four tests expect the wording of an older Node's `JSON.parse`, and are skipped.
    fetch: `${debianSource("node-express", "node-express_4.18.2+~4.17.14.orig.tar.gz")}
      cp project/package.json .
      ${NPM_INSTALL}
      sed -Ei "s/it(\\('should (400 on primitives|not parse primitives|include correct message))/it.skip\\1/" \
        project/test/express.json.js`,
    test: "npm test",
  },
  jinja: {
    credit: "Jinja 3.1.2 (BSD-3-Clause)",
    // Since 7.2, pytest warns of the name `teardown`, and Jinja's suite makes warnings errors.
    fetch: `${debianSource("jinja2", "jinja2_3.1.2.orig.tar.gz")}
      sed -i 's/def teardown(/def teardown_method(/' project/tests/test_loader.py`,
    test: "PYTHONPATH=src pytest",
  },
  networkx: {
    credit: "NetworkX 3.4.2 (BSD-3-Clause)",
    fetch: `
      micromamba create --quiet --yes --prefix "$PWD/env" --channel conda-forge python=3.11 networkx=3.4.2
      mkdir project
      cp -r env/lib/python3.11/site-packages/networkx project
      find project -name __pycache__ -prune -exec rm -r {} +
      rm -r env`,
    test: "pytest networkx/classes networkx/algorithms/shortest_paths",
  },
  cmark: {
    credit: "cmark 0.30.2 (BSD-2-Clause; its specification, CC-BY-SA 4.0)",
    fetch: debianSource("cmark", "cmark_0.30.2.orig.tar.gz"),
    test: "make test",
  },
};

export function fetchPython(): void {
  if (existsSync(join(PYTHON, "bin", "pytest"))) return;
  const packages = ["python=3.11", "pytest=7.4.4", "markupsafe=3.0.4"];
  execFileSync("micromamba", ["create", "--quiet", "--yes", "--prefix", PYTHON, "-c", "conda-forge", ...packages]);
}

/** Returns the folder that the project's script filled. A fetch that fails is started afresh the next time. */
export function fetchProject(name: string): string {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  console.error(`Fetching ${PROJECTS[name].credit} into ${folder}`);
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  execFileSync("bash", ["-eo", "pipefail", "-c", PROJECTS[name].fetch], { cwd: partial, stdio: ["ignore", 2, 2] });
  renameSync(partial, folder);
  return folder;
}
