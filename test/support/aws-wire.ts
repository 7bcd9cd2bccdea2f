// AWS's signature and event stream, written from their specifications so that they do not share the SDK's code.
import { createHash, createHmac } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { crc32 } from "node:zlib";

const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\d{8}\/([\w-]+)\/(\w+)\/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$/;

/** The dummy secret that goes with each dummy key id. */
export const secretOf = (keyId: string) => `secret-of-${keyId}`;

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** `KEY_ID REGION SERVICE`, if the request has a right signature of version 4. */
export function signerOf({ method, url = "", headers }: IncomingMessage, body: string): string | undefined {
  const [, keyId = "", scope = "", region, service, signed = "", signature] =
    AUTHORIZATION.exec(headers.authorization ?? "") ?? [];
  const [path = "", query = ""] = url.split("?");
  const lines = signed.split(";").map((name) => `${name}:${String(headers[name]).replace(/\s+/g, " ")}\n`);
  const encodedPath = path.split("/").map(encodeURIComponent).join("/");
  const canonical = [method, encodedPath, query, lines.join(""), signed, sha256(body)].join("\n");
  const toSign = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n");
  const expected = [...scope.split("/"), toSign].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(`AWS4${secretOf(keyId)}`),
  );
  return expected.toString("hex") === signature ? `${keyId} ${region} ${service}` : undefined;
}

/** One of Anthropic's events as a frame of Bedrock's stream. An error becomes an exception of its type. */
export function eventFrame(data: string): Buffer {
  const { error } = JSON.parse(data);
  return error
    ? frame({ ":message-type": "exception", ":exception-type": error.type }, { message: error.message })
    : frame({ ":message-type": "event", ":event-type": "chunk" }, { bytes: Buffer.from(data).toString("base64") });
}

function frame(fields: Record<string, string>, payload: object): Buffer {
  const STRING = 7;
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, value]) =>
      [[name.length], Buffer.from(name), [STRING, 0, value.length], Buffer.from(value)].map((part) =>
        Buffer.from(part),
      ),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = withChecksum(uint32(16 + headers.length + body.length), uint32(headers.length));
  return withChecksum(prelude, headers, body);
}

function withChecksum(...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, uint32(crc32(bytes))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
