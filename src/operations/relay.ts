import { z } from "zod";
import { shellWord } from "../core/quote.ts";
import { HOUR } from "../core/time.ts";
import type { RunningRelay } from "../relay/run.ts";
import { lengthOfTime, option, word } from "./fields.ts";
import { operation } from "./operation.ts";

const path = z.string().min(1);
const wholeNumber = z.coerce.number().int().min(1);
const retention = lengthOfTime.refine((time) => time >= HOUR, "it is less than an hour");
const databaseUrl = z.string().regex(/^postgres(ql)?:\/\//, "it is not like postgres://USER@HOST/DATABASE");
const bucketUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .regex(/^\w+:\/\/[^/@]+\/[\w.-][\w./-]*$/, "it is not like https://HOST/BUCKET");

export const relay = operation({
  name: "relay",
  summary: "Run a relay server, which carries teams' sealed events",
  access: "routine",
  input: z
    .object({
      listen: option(word, "host:port", "where to listen (default 127.0.0.1:7411; port 0 picks one)"),
      data: option(path, "dir", "the folder for its store and token"),
      database: option(databaseUrl, "url", "keep everything in PostgreSQL instead, which several nodes can share"),
      s3: option(bucketUrl, "url", "with --database, keep files in this bucket: https://HOST/BUCKET"),
      publicUrl: option(z.url({ protocol: /^https?$/ }), "url", "the address that members use, behind a proxy"),
      tlsCert: option(path, "file", "serve TLS with this certificate chain"),
      tlsKey: option(path, "file", "and this key"),
      teamRate: option(wholeNumber, "count", "events a second that one team may write (default 5000)"),
      teamStorage: option(wholeNumber, "mib", "mebibytes that one team may store, with its files (default 8192)"),
      retention: option(retention, "time", "how long unfetched mail and files are kept (default 30d)"),
    })
    .refine(({ data, database }) => data || database, "Give --data a folder, or --database a PostgreSQL URL.")
    .refine(({ s3, database }) => !s3 || database, "--s3 goes with --database.")
    .refine(({ tlsCert, tlsKey }) => !tlsCert === !tlsKey, "--tls-cert and --tls-key go together."),
  async standalone(options, show: (result: RunningRelay) => Promise<void>) {
    await (await import("../relay/run.ts")).runRelay(options, show);
    return undefined;
  },
  text({ url, token_file, token_query, token }) {
    const place = token_file ?? (token_query && `the database (${token_query})`);
    const given = place ? `\nIts token is in ${place}${token ? `: ${token}` : "."}` : "";
    const address = /^[\w:/.-]+$/.test(url) ? url : shellWord(url);
    return `Relay listening at ${url}${given}\nTo create a team on it, run this in your project:\n  brigade team create NAME --as HANDLE --relay ${address}`;
  },
});
