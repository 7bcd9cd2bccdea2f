/**
 * The options with which a program runs no other program, loads no code and writes to no file of the caller's choice.
 * Each is spelt in full, so an abbreviation is never taken for one. A short option that ends in `=` takes the rest of
 * its word as a value. Any other may be clustered, and `-0` stands for a count such as `-20`.
 */
export interface HarmlessOptions {
  options: string;
  /** The program's options are words after one dash, and do not cluster. */
  singleDash?: boolean;
  /** What follows `--` goes to a script or a test program. */
  passesOn?: boolean;
  /** An operand like this can run a program too. */
  harmfulOperand?: RegExp;
  /** The program's first operand is a script, which is harmless if it matches this pattern. */
  script?: RegExp;
}

const GIT = "-h -q -v --help --quiet --verbose --dry-run --no-pager --progress --no-progress --color --no-color";
const GIT_DIFF = `-p -u -s -w -b -z -a -R -W -U= -M= -C= -B= -S= -G= --patch --no-patch --stat --numstat --shortstat
  --dirstat --summary --compact-summary --raw --name-only --name-status --cached --staged --check --unified --word-diff
  --color-words --color-moved --diff-filter --find-renames --find-copies --no-renames --relative --binary --exit-code
  --ignore-all-space --ignore-space-change --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol --minimal
  --patience --histogram --diff-algorithm --function-context --no-ext-diff --no-textconv --no-index --no-prefix
  --merge-base --submodule --ignore-submodules --full-index --abbrev --pickaxe-regex --pickaxe-all --text`;
const GIT_LOG = `${GIT_DIFF} -0 -i -E -F -P -g -m -c -r -n= -L= --oneline --graph --all --branches --tags --remotes --not
  --decorate --no-decorate --format --pretty --abbrev-commit --date --since --until --after --before --author --committer
  --grep --invert-grep --all-match --regexp-ignore-case --max-count --skip --reverse --follow --merges --no-merges
  --first-parent --left-right --cherry-pick --cherry --topo-order --date-order --ancestry-path --full-history --parents
  --source --count --no-walk --walk-reflogs --simplify-by-decoration --relative-date --cc`;
const GIT_REFS = `-a -r -l --all --remotes --list --contains --no-contains --merged --no-merged --points-at --sort --format
  --count --show-current --heads --tags`;
const GIT_MERGE =
  "--abort --continue --skip --no-edit --no-commit --ff --no-ff --ff-only --squash --autostash --signoff";
const GIT_FETCH = "-p -t --all --prune --tags --no-tags --depth --unshallow --recurse-submodules";

const git = (options: string): HarmlessOptions => ({ options: `${GIT} ${options}` });

const PACKAGES: HarmlessOptions = {
  passesOn: true,
  options: `-s -q -h -v -D -E -P -S -r -w -t= --silent --quiet --verbose --help --version --loglevel --json --long --all
    --depth --parseable --workspace --workspaces --filter --recursive --if-present --ignore-scripts --dry-run --save
    --save-dev --save-exact --save-optional --no-save --dev --exact --production --prod --omit --include --offline
    --prefer-offline --frozen-lockfile --immutable --package-lock-only --legacy-peer-deps --no-audit --no-fund
    --audit-level --color --no-color --coverage --watch --watchAll --run --runInBand --bail --fix --timeout --ci`,
};
const SCRIPT_TESTS = `-h -u -t= --help --version --run --watch --no-watch --watchAll --coverage --no-coverage --silent
  --verbose --bail --ci --color --colors --no-color --update --updateSnapshot --testNamePattern --testTimeout --shard
  --maxWorkers --passWithNoTests --no-cache`;
const AWK: HarmlessOptions = { options: "-F= -v=", harmfulOperand: /system|@|(?<!\|)\|(?!\|)|^(?=.*print).*>/s };
const SED_REGEX = String.raw`/(?:[^/\\[\n]|\\.|\[\^?[^\]/[\\^\n]+\])*/`;
const SED_ADDRESS = String.raw`(?:\d+|\$|${SED_REGEX})`;
const SED_COMMAND = String.raw`[pdq]|s${SED_REGEX}(?:[^/\\\n]|\\.)*/[gpiI\d]*`;
const SED_SCRIPT = new RegExp(`^(?:(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)?(?:${SED_COMMAND})(?:; *|$))+$`);

/** By program, or by program and subcommand where the subcommands differ. */
export const HARMLESS_OPTIONS: Record<string, HarmlessOptions> = {
  git: git("--version --short --all --abort --continue"),
  "git add": git("-A -u -n -N -f --all --update --intent-to-add --force --renormalize"),
  "git blame": git("-w -e -s -l -n -f -p -L= -M= -C= --porcelain --line-porcelain --date --show-email --ignore-rev"),
  "git branch": git(`${GIT_REFS} -d -D -m -M -f -u --delete --move --force --track --set-upstream-to`),
  "git cat-file": git("-p -t -s -e --batch --batch-check"),
  "git check-ignore": git("-n --no-index --non-matching"),
  "git checkout": git("-f -t -b= -B= --force --track --detach --ours --theirs"),
  "git cherry-pick": git(`${GIT_MERGE} -n -x -m=`),
  "git clean": git("-n -f -d -x -X --force"),
  "git clone": git("-b= --branch --depth --single-branch --bare --filter"),
  "git commit": git(
    "-a -s -n -m= -F= --message --file --amend --no-edit --no-verify --allow-empty --signoff --fixup --all --author",
  ),
  "git config": git("-l --list --get --get-all --get-regexp --local --global --show-origin"),
  "git describe": git("--tags --always --dirty --long --abbrev --all --contains --match --exact-match"),
  "git diff": git(GIT_DIFF),
  "git diff-tree": git(`${GIT_LOG} --no-commit-id --root`),
  "git fetch": git(GIT_FETCH),
  "git for-each-ref": git(GIT_REFS),
  "git grep": git(`-0 -i -n -w -l -L -c -E -F -G -P -I -H -o -p -W -a -r -z -e= -A= -B= -C= -m= --ignore-case --count
    --line-number --word-regexp --invert-match --files-with-matches --files-without-match --name-only --extended-regexp
    --fixed-strings --perl-regexp --only-matching --show-function --function-context --context --after-context --cached
    --before-context --untracked --no-index --and --or --not --all-match --heading --break --column --full-name
    --max-depth --max-count --recurse-submodules`),
  "git init": git("-b= --initial-branch --bare"),
  "git log": git(GIT_LOG),
  "git ls-files": git(`-c -d -m -o -i -s -u -t -z --cached --deleted --modified --others --ignored --stage --unmerged
    --exclude-standard --directory --error-unmatch --full-name --eol`),
  "git ls-tree": git("-r -d -t -l -z --name-only --long --full-tree"),
  "git merge": git(`${GIT_MERGE} -m=`),
  "git merge-base": git("-a --all --is-ancestor --fork-point"),
  "git mv": git("-f -n -k --force"),
  "git pull": git(`${GIT_FETCH} ${GIT_MERGE} --rebase --no-rebase`),
  "git push": git(
    "-u -f -n -d --set-upstream --force --force-with-lease --tags --follow-tags --delete --all --no-verify",
  ),
  "git rebase": git(`${GIT_MERGE} --onto --autosquash`),
  "git reflog": git(GIT_LOG),
  "git reset": git("--soft --mixed --hard --keep"),
  "git restore": git("-S -W -s= --staged --worktree --source --ours --theirs"),
  "git rev-list": git(GIT_LOG),
  "git rev-parse": git(`--short --verify --abbrev-ref --symbolic-full-name --show-toplevel --show-prefix --git-dir
    --git-common-dir --is-inside-work-tree`),
  "git revert": git(`${GIT_MERGE} -n -m=`),
  "git rm": git("-r -f -n --cached --force"),
  "git shortlog": git(`${GIT_LOG} -e --numbered --email`),
  "git show": git(GIT_LOG),
  "git show-ref": git(`${GIT_REFS} --verify --hash`),
  "git stash": git("-u -k -p -m= --include-untracked --keep-index --message --index --stat"),
  "git status": git("-s -b -z -u= --short --branch --long --porcelain --untracked-files --ignored --show-stash"),
  "git switch": git("-d -t -c= -C= --create --detach --track"),
  "git tag": git(`${GIT_REFS} -d -f -n= -m= --delete --annotate --message`),
  "git worktree": git("-b= --porcelain --detach"),

  bun: PACKAGES,
  npm: PACKAGES,
  pnpm: PACKAGES,
  yarn: PACKAGES,
  cargo: {
    passesOn: true,
    options: `-q -v -r -h -p= -j= -F= --quiet --verbose --help --release --package --workspace --all --exclude --lib --bin
      --bins --test --tests --example --examples --bench --benches --doc --all-targets --features --all-features --jobs
      --no-default-features --locked --frozen --offline --no-run --no-fail-fast --no-deps --check --message-format
      --color --profile --depth --format-version`,
  },
  deno: { options: "-q --quiet --check --no-check --filter --fail-fast --parallel --doc --json --watch" },
  dotnet: {
    singleDash: true,
    options: "-c -f -v --configuration --framework --verbosity --filter --no-build --no-restore --nologo",
    harmfulOperand: /^@|^\/\w+:/,
  },
  go: {
    singleDash: true,
    options: `-v -x -n -a -m -u -p -run -skip -count -race -short -cover -covermode -coverpkg -timeout -tags -json -bench
      -benchmem -benchtime -failfast -parallel -shuffle -cpu -list -mod -trimpath -deps -all`,
  },
  gradle: {
    options: `-q -i -s -x= --quiet --info --stacktrace --tests --offline --no-daemon --continue --parallel --console
      --rerun-tasks --exclude-task`,
  },
  make: {
    options: "-s -k -n -B -w -j= --silent --keep-going --dry-run --always-make --jobs --no-print-directory",
    harmfulOperand: /^(?!\w+=\d*$).*=/s,
  },
  mvn: {
    singleDash: true,
    options: "-q -B -e -o -U -X -T -pl -am -ntp -Dtest -DskipTests --quiet --batch-mode --offline",
  },
  swift: { options: "-c -v --configuration --verbose --filter --skip --parallel --skip-build" },

  jest: {
    options: `${SCRIPT_TESTS} -i -o -b --runInBand --onlyChanged --findRelatedTests --testPathPattern --testPathPatterns
      --listTests --detectOpenHandles --forceExit --json`,
  },
  mocha: { options: "-b -i -g= -f= -t= --bail --invert --grep --fgrep --timeout --recursive --exit --parallel" },
  phpunit: { options: "--filter --group --testsuite --testdox --stop-on-failure --colors --no-coverage" },
  pytest: {
    options: `-x -q -v -s -l -h -k= -m= -r= -n= --quiet --verbose --exitfirst --maxfail --tb --lf --ff --sw --last-failed
      --failed-first --co --collect-only --durations --no-header --no-summary --disable-warnings --showlocals --capture
      --color --ignore --deselect --cov --no-cov --timeout --strict-markers --doctest-modules --version`,
    harmfulOperand: /^@/,
  },
  rspec: { options: "-b -e= -t= --example --tag --fail-fast --only-failures --seed --order --backtrace --color" },
  vitest: {
    options: `${SCRIPT_TESTS} --changed --project --typecheck --reporter=verbose --reporter=dot --reporter=json`,
  },

  awk: AWK,
  gawk: AWK,
  mawk: AWK,
  find: {
    singleDash: true,
    options: `-0 -H -L -P -name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth -depth
      -size -empty -mtime -mmin -atime -ctime -newer -newermt -perm -user -group -readable -writable -executable -xdev
      -not -and -or -a -o -prune -print -print0 -printf -ls -quit`,
  },
  rg: {
    options: `-i -s -S -n -N -w -x -v -l -c -o -F -P -U -H -I -L -a -u -q -0 -e= -g= -t= -T= -A= -B= -C= -m= -r= -M= -d=
      --ignore-case --smart-case --line-number --no-line-number --word-regexp --invert-match --files --count --json
      --files-with-matches --files-without-match --count-matches --only-matching --fixed-strings --pcre2 --multiline
      --regexp --glob --iglob --type --type-not --context --after-context --before-context --max-count --max-depth
      --max-columns --hidden --no-ignore --follow --heading --no-heading --color --column --vimgrep --sort --replace
      --no-filename --with-filename --stats --quiet`,
  },
  sed: { options: "-n -E -r -s -z -i --quiet --silent --regexp-extended", script: SED_SCRIPT },
  sort: {
    options: `-b -d -f -g -h -M -n -r -R -s -u -V -z -c -k= -t= --reverse --unique --numeric-sort --human-numeric-sort
      --version-sort --ignore-case --stable --key --field-separator --check`,
  },
  tar: {
    options: `-c -t -x -v -z -j -J -f= -C= --create --list --extract --verbose --gzip --bzip2 --xz --file --directory
      --exclude --strip-components`,
    // The first operand may be a cluster without a dash, and an archive at host:path is reached through rsh.
    harmfulOperand: /^(?=[a-zA-Z]+$).*[IF]|:/,
  },
};
