import { describe } from "vitest";
import { forgeContract } from "./contract.ts";
import { startGitHub } from "./github-stage.ts";
import { startGitLab } from "./gitlab-stage.ts";

describe("on GitHub", () => forgeContract(startGitHub));
describe("on GitLab", () => forgeContract(startGitLab));
