import { readFileSync } from "node:fs";
import http from "node:http";
import type { ConnectionOptions } from "node:tls";
import type { Env } from "../../../protocol/environment.ts";
import { bareHost, proxyFor } from "./proxy.ts";

type Route = { agent: http.Agent } & Pick<ConnectionOptions, "secureContext" | "checkServerIdentity">;

const routes = new Map<string, Route>();

/** The kept connections to a host, through the proxy and with the certificates of one client's environment. */
export async function routeTo(url: URL, env: Env): Promise<Route> {
  const certificates = env.NODE_EXTRA_CA_CERTS;
  const proxy = proxyFor(url, env);
  const key = JSON.stringify([url.origin, proxy, certificates]);
  const route = routes.get(key) ?? (await createRoute(url, proxy, certificates));
  routes.set(key, route);
  return route;
}

async function createRoute(url: URL, proxy: URL | undefined, certificates: string | undefined): Promise<Route> {
  if (url.protocol === "http:" && !proxy) return { agent: new http.Agent({ keepAlive: true }) };
  const [https, tls] = await Promise.all([import("node:https"), import("node:tls")]);
  const ca = certificates ? [...tls.rootCertificates, readFileSync(certificates, "utf8")] : undefined;
  // An agent's options are for its own hop. Inside a proxy's tunnel the request's apply, so both get the certificates.
  const secureContext = tls.createSecureContext({ ca });
  const options = { keepAlive: true, secureContext };
  if (!proxy) return { agent: new https.Agent(options) };
  if (url.protocol === "http:") {
    const { HttpProxyAgent } = (await import("http-proxy-agent")).default;
    return { agent: new HttpProxyAgent(proxy, options) };
  }
  const { HttpsProxyAgent } = (await import("https-proxy-agent")).default;
  return {
    agent: new HttpsProxyAgent(proxy, options),
    secureContext,
    // For a numeric address, the agent would check the certificate against "localhost".
    checkServerIdentity: (_name, certificate) => tls.checkServerIdentity(bareHost(url), certificate),
  };
}
