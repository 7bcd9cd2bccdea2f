import type { Params } from "../../protocol/methods/methods.ts";
import { Client, type ClientOptions } from "./client.ts";
import { Connection, type Handshake } from "./connection.ts";
import type { Transport } from "./transport.ts";

export interface TransportOptions
  extends Pick<Params<"initialize">, "approver" | "role" | "env">,
    Pick<ClientOptions, "onConnection" | "onOutput" | "onBufferRead"> {
  /** Shown to other clients as the cause of this one's events. */
  name: string;
}

/** Connects through any transport. After a loss `open` is called again, and may start a daemon if `mayStart` is true. */
export async function connectThrough(
  open: (mayStart: boolean) => Promise<Transport>,
  { name, approver, role, env, ...callbacks }: TransportOptions,
): Promise<Client> {
  const dial = async (mayStart: boolean): Promise<Handshake> => {
    const connection = new Connection(await open(mayStart));
    try {
      return {
        connection,
        info: await connection.call("initialize", { protocol: 1, client: { name }, approver, role, env }),
      };
    } catch (error) {
      connection.close();
      throw error;
    }
  };
  return new Client(await dial(true), { ...callbacks, dial, reconnect: true });
}
