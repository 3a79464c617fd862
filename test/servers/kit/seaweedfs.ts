import { rmSync } from "node:fs";
import { join } from "node:path";
import { S3Client } from "bun";
import { installFromConda } from "../../kit/conda.ts";
import { eventually } from "../../kit/eventually.ts";
import { scratchFolder } from "../../kit/machine.ts";
import { freePort } from "./port.ts";

const VERSION = "4.18";
const KEYS = { accessKey: "test-access-key", secretKey: "test-secret-key" };

/** SeaweedFS on loopback, with one bucket. `env` holds the keys to it. */
export async function startSeaweed() {
  const weed = join(await installFromConda("seaweedfs", VERSION), "weed");
  const folder = scratchFolder();
  const identities = [{ name: "relay", credentials: [KEYS], actions: ["Admin", "Read", "Write", "List"] }];
  await Bun.write(join(folder, "s3.json"), JSON.stringify({ identities }));
  const port = freePort();
  const grpc = ["master", "volume", "filer", "s3"].map((part) => ({ part, port: freePort() }));
  const options = [
    ...grpc.map(({ part, port }) => `${part}.port.grpc=${port}`),
    ...["master", "volume", "filer"].map((part) => `${part}.port=${freePort()}`),
    ...["ip=127.0.0.1", "ip.bind=127.0.0.1", "dir=.", "s3", `s3.port=${port}`, "s3.config=s3.json"],
    ...["master.volumeSizeLimitMB=64", "master.telemetry=false", "s3.port.iceberg=0"],
    ...["filer.localSocket=filer.sock", "s3.localSocket=s3.sock"],
  ];
  const child = Bun.spawn([weed, "server", ...options.map((option) => `-${option}`)], {
    cwd: folder,
    env: { HOME: folder },
    stdout: "ignore",
    stderr: Bun.file(join(folder, "log")),
  });
  const [endpoint, bucket] = [`http://127.0.0.1:${port}`, "files"];
  const client = new S3Client({ endpoint, bucket, accessKeyId: KEYS.accessKey, secretAccessKey: KEYS.secretKey });
  const dispose = async () => {
    child.kill("SIGKILL");
    await child.exited;
    rmSync(folder, { recursive: true, force: true });
    // No option puts these anywhere else.
    for (const { part, port } of grpc) rmSync(`/tmp/seaweedfs-${part}-grpc-${port}.sock`, { force: true });
  };
  // The first write of an administrator makes the bucket.
  const writes = () => client.write("ready", "yes").then(Boolean, () => false);
  const why = async () => `SeaweedFS did not start:\n${(await Bun.file(join(folder, "log")).text()).slice(-2000)}`;
  await eventually(writes, why, 90_000).catch((error) => dispose().then(() => Promise.reject(error)));
  return {
    url: `${endpoint}/${bucket}`,
    env: { AWS_ACCESS_KEY_ID: KEYS.accessKey, AWS_SECRET_ACCESS_KEY: KEYS.secretKey },
    keys: async (prefix: string) => (await client.list({ prefix })).contents?.map(({ key }) => key) ?? [],
    [Symbol.asyncDispose]: dispose,
  };
}
