import { type Env, minimalEnv } from "../../protocol/environment.ts";
import type { Caller } from "../log/caller.ts";
import type { KeptCaller } from "../store/rights/kept-caller.ts";

/** Folders of toolchains, and choices of the user's. None of them is a place for a secret. */
const HARMLESS = new Set(
  `SHELL HEARTH_HOME HEARTH_SOCKET HEARTH_MODEL HEARTH_PROVIDER HEARTH_READ_ONLY CLAUDE_CONFIG_DIR CODEX_HOME
  XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR
  NODE_PATH NODE_ENV NODE_EXTRA_CA_CERTS NVM_DIR NVM_BIN VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_DIR
  PYTHONPATH PYTHONHOME VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV MAMBA_ROOT_PREFIX PYENV_ROOT PYENV_VERSION
  GOPATH GOROOT GOBIN GOCACHE GOMODCACHE CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN
  JAVA_HOME MAVEN_HOME GRADLE_HOME GRADLE_USER_HOME SDKMAN_DIR ANDROID_HOME DOTNET_ROOT
  GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION BUNDLE_GEMFILE PERL5LIB ASDF_DIR ASDF_DATA_DIR HOMEBREW_PREFIX
  LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR SSL_CERT_FILE SSL_CERT_DIR`.split(/\s+/),
);

/** What may be stored of a caller, so that its work can go on after a restart. */
export function keep({ name, role, env, leftOut = [] }: Caller): KeptCaller {
  const kept: Env = {
    ...minimalEnv(env),
    ...Object.fromEntries(Object.entries(env).filter(([variable]) => HARMLESS.has(variable))),
  };
  return { name, role, env: kept, leftOut: [...leftOut, ...Object.keys(env).filter((each) => !(each in kept))] };
}
