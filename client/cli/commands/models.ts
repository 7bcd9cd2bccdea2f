import { describeServer } from "../../../protocol/methods/local-servers.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { printableLine } from "../../display/printable.ts";
import { errorStyle, note, print, printJson } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth models [--provider NAME] [--json]",
  details: "Asks the provider which models you can use, and shows the servers that run on this machine.",
  example: "hearth models --provider ollama",
  flags: { provider: { value: "NAME", about: "Ask this provider" }, json: { about: "Print JSON" } },
  words: [0, 0],
  async run(_words, { provider, json }) {
    const list = await withHearth(async (hearth) => {
      const [listed, { servers }] = await Promise.all([
        hearth.call("models/list", { provider }),
        provider ? { servers: [] } : hearth.call("providers/find", {}),
      ]);
      return { ...listed, servers };
    });
    if (json) printJson(list);
    else {
      for (const model of list.models) print(printableLine(model));
      note(errorStyle.dim(`${list.models.length} from ${list.provider}. In use: ${printableLine(list.model)}`));
      for (const server of list.servers)
        note(errorStyle.dim(printableLine(`${describeServer(server)} (--provider ${server.provider})`)));
    }
    return EXIT.done;
  },
});
