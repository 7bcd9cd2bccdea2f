import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import type { Counted, Provider } from "../common/provider.ts";
import type { AwsFound, AwsKeys, AwsQuestion } from "./chains/aws.ts";
import { type Choice, type Cloud, checkedPlace, missingPlace, placeOf, type Source } from "./cloud.ts";
import { chainSource } from "./look-up.ts";

const WAY_IN =
  "Run `aws sso login` or `aws configure`, or set AWS_PROFILE, AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY, " +
  "or AWS_BEARER_TOKEN_BEDROCK.";

export async function bedrock(choice: Choice): Promise<Cloud> {
  const { profile, settings, env } = choice;
  const { apiKey } = settings;
  const given = placeOf("region", ["AWS_REGION", "AWS_DEFAULT_REGION"], choice);
  const ownKeys = apiKey ? undefined : keysIn(env);
  const onlyRegion = Boolean(apiKey || ownKeys);
  const source: Source<AwsFound> =
    onlyRegion && given ? { get: async () => ({ region: given }) } : awsChain({ region: given, onlyRegion }, env);
  const found = (await source.get()).region ?? missingPlace("region", "AWS_REGION", choice);
  const region = checkedPlace("region", found, "The AWS profile's region");
  const baseURL = settings.baseURL ?? `https://bedrock-runtime.${region}.amazonaws.com`;
  return {
    baseURL,
    profile,
    advice: `Check the AWS credentials, and that they may invoke this model in ${region}. ${WAY_IN}`,
    forget: source.forget,
    async open(model) {
      const [{ AnthropicBedrock }, { claudeProvider, clientOptions }] = await Promise.all([
        import("@anthropic-ai/bedrock-sdk/client"),
        import("./claude.ts"),
      ]);
      const keys = onlyRegion ? ownKeys : (await source.get()).keys;
      const options = { ...clientOptions(baseURL, choice, model, "bedrock-2023-05-31"), awsRegion: region };
      const client = keys
        ? new AnthropicBedrock({
            ...options,
            awsAccessKey: keys.accessKeyId,
            awsSecretKey: keys.secretAccessKey,
            awsSessionToken: keys.sessionToken,
          })
        : new AnthropicBedrock({ ...options, apiKey });
      const secrets = [apiKey, keys?.secretAccessKey, keys?.sessionToken];
      return { provider: namedAsAsked(claudeProvider(client)), secrets };
    },
  };
}

/** Keys in the environment outweigh AWS_PROFILE, as they do for the AWS CLI. */
function keysIn(env: Env): AwsKeys | undefined {
  const accessKeyId = env.AWS_ACCESS_KEY_ID?.trim();
  const secretAccessKey = env.AWS_SECRET_ACCESS_KEY?.trim();
  const sessionToken = env.AWS_SESSION_TOKEN?.trim() || undefined;
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
}

function awsChain(input: AwsQuestion, clientEnv: Env): Source<AwsFound> {
  return chainSource(
    {
      name: "aws",
      input,
      files: (env, home) => [
        env.AWS_CONFIG_FILE ?? join(home, ".aws", "config"),
        env.AWS_SHARED_CREDENTIALS_FILE ?? join(home, ".aws", "credentials"),
      ],
      explain: (reason) => `No AWS credentials were found: ${reason}. ${WAY_IN}`,
    },
    clientEnv,
  );
}

/** The price depends on an id's `global.` or `us.`, which a reply leaves out. An ARN says less than the reply. */
function namedAsAsked(provider: Provider): Provider {
  const named = <Result extends Counted>(result: Result, model: string): Result =>
    model.startsWith("arn:") ? result : { ...result, model };
  const { warm } = provider;
  return {
    ...provider,
    async complete(request, listener) {
      const { model } = request.settings;
      const onCounted = (counted: Counted): void => listener.onCounted?.(named(counted, model));
      return named(await provider.complete(request, { ...listener, onCounted }), model);
    },
    warm: warm && (async (request, signal) => named(await warm(request, signal), request.settings.model)),
  };
}
