import { isFileOf, MAX_BLOB_BYTES } from "../core/file.ts";
import { activeDevice } from "../core/membership.ts";
import type { Refusal } from "../core/refusals.ts";
import { sha256 } from "../crypto/hash.ts";
import { isSigned } from "../crypto/sign.ts";
import { type BlobQuery, blobClaim, blobQuery, DEVICE_HEADER, SIGNATURE_HEADER } from "./blob-protocol.ts";
import type { HostedTeam } from "./hosted-team.ts";
import type { Lease } from "./hosting.ts";
import type { Relay } from "./relay.ts";
import { chargeFor } from "./store.ts";

const STATUS: Partial<Record<Refusal, number>> = {
  not_member: 403,
  not_allowed: 403,
  rate: 429,
  disk: 507,
  file_storage: 507,
};
/** Files are refused before the storage is full, so that they never stop the mail. */
const SHARE_FOR_FILES = 0.9;
/** Each holds a place in line for the store, and up to a chunk in memory for as long as its device takes. */
const MAX_TRANSFERS_PER_DEVICE = 64;
const PIECE_BYTES = 64 * 1024;

/** Each request proves its device anew, so one that has been revoked gets no further chunk. */
export async function answerBlobRequest(relay: Relay, request: Request): Promise<Response> {
  const query = blobQuery.safeParse(Object.fromEntries(new URL(request.url).searchParams)).data;
  if (!query) return refuse("protocol");
  using lease = await leaseOf(relay, query.team);
  if (!lease) return notReady();
  const { team } = lease;
  const device = provenDevice(team, request, query);
  if (!device) return refuse("not_member");
  try {
    return await answer(team, device, request, query);
  } catch (error) {
    if (request.signal.aborted || !(await storeAnswers(team))) return notReady();
    relay.observer.problem(error);
    return refuse("disk");
  }
}

/** Undefined while the node stops or its store is down, which the relay has reported already. */
async function leaseOf(relay: Relay, team: string): Promise<Lease | undefined> {
  return relay
    .hosting()
    .then((hosting) => hosting.lease(team))
    .catch(() => undefined);
}

function storeAnswers(team: HostedTeam): Promise<boolean> {
  return team.refresh().then(
    () => true,
    () => false,
  );
}

/** A balancer takes this as the sign to try another node, and a device as the sign to try again. */
export function notReady(): Response {
  return new Response("not ready\n", { status: 503 });
}

function provenDevice({ id, state, store }: HostedTeam, request: Request, query: BlobQuery): string | undefined {
  const device = state.membership && activeDevice(state.membership, request.headers.get(DEVICE_HEADER) ?? "");
  const claim = blobClaim(store.id, request.method, query);
  const signature = request.headers.get(SIGNATURE_HEADER) ?? "";
  return device?.keys && isSigned(device.keys.sign, "blob", id, claim, signature) ? device.id : undefined;
}

async function answer(team: HostedTeam, device: string, request: Request, query: BlobQuery): Promise<Response> {
  const { chunks } = team.store;
  const { file, hash } = query;
  const { method } = request;
  const ours = [...team.transfers].filter((transfer) => transfer.device === device);
  if (ours.length >= MAX_TRANSFERS_PER_DEVICE) return refuse("rate");
  if (file && hash && method === "GET") return get(team, device, request, file, hash);
  if (file && hash && method === "PUT") return put(team, device, request, file, hash);

  using _ = startTransfer(team, { device, charge: 0 });
  if (method === "GET") {
    if (!file) return Response.json({ files: await chunks.files(team.id) });
    return Response.json({ hashes: await chunks.hashes(team.id, file), room: roomForFiles(team) });
  }
  if (method !== "DELETE" || !file) return refuse("protocol");
  if (!isFileOf(device, file)) return refuse("not_allowed");
  await chunks.drop(team.id, file);
  return done();
}

async function get(team: HostedTeam, device: string, request: Request, file: string, hash: string): Promise<Response> {
  using held = startTransfer(team, { device, charge: 0 });
  const chunk = await team.store.chunks.get(team.id, file, hash);
  if (!chunk || request.signal.aborted) return done();
  if (chunk instanceof Blob) return new Response(chunk);
  const sending = held.move();
  request.signal.addEventListener("abort", () => sending.dispose());
  return new Response(inPieces(chunk, sending));
}

/** The server asks for a piece when the device has taken the one before, so the transfer counts until its end. */
async function* inPieces(chunk: Uint8Array, transfer: Disposable): AsyncGenerator<Uint8Array> {
  using _ = transfer;
  for (let start = 0; start < chunk.length; start += PIECE_BYTES) yield chunk.subarray(start, start + PIECE_BYTES);
}

/** Any member may put a chunk of any file, since whoever moves the team brings all of them. */
async function put(team: HostedTeam, device: string, request: Request, file: string, hash: string): Promise<Response> {
  const { chunks } = team.store;
  const transfer = { device, charge: 0 };
  using _ = startTransfer(team, transfer);
  const bytes = new Uint8Array(await request.arrayBuffer());
  if (bytes.length > MAX_BLOB_BYTES || sha256(bytes) !== hash) return refuse("bad_chunk");
  if (team.state.departed) return refuse("moved");
  if (chargeFor(bytes.length) > roomForFiles(team)) {
    return (await chunks.hashes(team.id, file)).includes(hash) ? done() : refuse("file_storage");
  }
  // It is charged at once, so that writers cannot race past the limit.
  transfer.charge = chargeFor(bytes.length);
  await chunks.put(team.id, file, hash, bytes);
  // This frees it now. The collector would let tens of megabytes of spent chunks pile up.
  bytes.buffer.transfer(0);
  await team.refresh();
  return done();
}

function startTransfer({ transfers }: HostedTeam, transfer: { device: string; charge: number }): DisposableStack {
  const held = new DisposableStack();
  transfers.add(transfer);
  held.defer(() => transfers.delete(transfer));
  return held;
}

function roomForFiles({ limits, state, transfers }: HostedTeam): number {
  const promised = transfers.values().reduce((sum, { charge }) => sum + charge, 0);
  return Math.max(0, Math.floor(limits.storageBytes * SHARE_FOR_FILES) - state.bytes - promised);
}

/** Also says that there is no such chunk. A 404 could be a proxy's, and would then pass for a lost file. */
function done(): Response {
  return new Response(null, { status: 204 });
}

function refuse(refusal: Refusal): Response {
  return Response.json({ refusal }, { status: STATUS[refusal] ?? 400 });
}
