import type { Server, ServerWebSocket } from "bun";
import { z } from "zod";
import { BrigadeError, errorBody, reasonOf } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import type { Daemon } from "../daemon/daemon.ts";
import type { GuardedAction } from "../daemon/owner/passkey.ts";
import { type Lookup, pageCall, runForPage } from "./api.ts";
import { ASSETS, respond } from "./assets.ts";
import { Ceremonies } from "./ceremonies.ts";
import { type Login, Logins } from "./logins.ts";
import { Prompts } from "./prompts.ts";

const MAX_REQUEST_BYTES = 1024 * 1024;
/** How a machine with no IPv6 refuses `::1`. */
const NO_IPV6 = new Set(["EADDRNOTAVAIL", "EAFNOSUPPORT"]);

/** The WebAuthn library checks the response. */
const pageAnswer = z.object({
  id: z.string().default(""),
  response: z.any().optional(),
  secret: z.string().optional(),
});

function answer(envelope: object, status = 200): Response {
  const shown = (_: string, value: unknown): unknown => (typeof value === "string" ? printable(value) : value);
  return respond(JSON.stringify(envelope, shown), "application/json", status);
}

async function bodyOf<Shape extends z.ZodType>(request: Request, shape: Shape): Promise<z.output<Shape>> {
  const { data, error } = shape.safeParse(await request.json().catch(() => undefined));
  if (error) throw new BrigadeError("usage", "The request is malformed.", "Reload the page.");
  return data;
}

/** The console's end in the daemon. Every local user can reach its port, so nothing but the page itself is open. */
export class ConsoleServer {
  readonly ceremonies: Ceremonies;
  readonly #logins = new Logins();
  readonly #prompts = new Prompts(() => this.changed());
  readonly #pages = new Set<ServerWebSocket>();
  readonly #listeners: Server<undefined>[] = [];
  readonly #address: URL;

  constructor(
    private readonly daemon: Daemon,
    private readonly lookup: Lookup,
  ) {
    // WebAuthn refuses an IP address, so the page is opened by name.
    this.#address = new URL(`http://localhost:${this.#listenOnLoopback()}`);
    this.ceremonies = new Ceremonies(daemon.passkey, this.#address.origin, () => this.changed());
    daemon.db.onCommit = () => this.changed();
  }

  /** The code is in the fragment, which a browser neither sends nor passes on. */
  link(login: Login): string {
    return `${this.#address.origin}/#login=${this.#logins.issue(login, Date.now())}`;
  }

  /** Each page then asks again for what it shows. */
  changed(): void {
    for (const page of this.#pages) page.send("changed");
  }

  close(): void {
    this.ceremonies.close();
    for (const listener of this.#listeners) void listener.stop(true);
  }

  /** A browser may take `localhost` for either address, and another user must not be the one listening there. */
  #listenOnLoopback(): number {
    const port = this.#listen("127.0.0.1", 0);
    try {
      this.#listen("::1", port);
    } catch (error) {
      if (NO_IPV6.has(String((error as ErrnoException).code))) return port;
      void this.#listeners.pop()?.stop(true);
      throw new BrigadeError("unavailable", `The console cannot listen (${reasonOf(error)}).`, "Try again.");
    }
    return port;
  }

  #listen(hostname: string, port: number): number {
    const listener = Bun.serve({
      hostname,
      port,
      development: false,
      maxRequestBodySize: MAX_REQUEST_BYTES,
      fetch: (request, server) => this.#handle(request, server).catch((error) => this.#failure(error)),
      websocket: {
        open: (page) => void this.#pages.add(page),
        close: (page) => void this.#pages.delete(page),
        message() {},
      },
    });
    this.#listeners.push(listener);
    return Number(listener.port);
  }

  async #handle(request: Request, server: Server<undefined>): Promise<Response | undefined> {
    const { headers, method } = request;
    const origin = headers.get("origin");
    if (headers.get("host") !== this.#address.host || (origin !== null && origin !== this.#address.origin))
      return respond("Open the link that `brigade console` prints.", "text/plain", 403);
    const { pathname } = new URL(request.url);
    const asset = method === "GET" && ASSETS.get(pathname);
    if (asset) return respond(asset.body, asset.type);

    // A browser lets a WebSocket set no other header.
    const secret = headers.get("sec-websocket-protocol") ?? headers.get("authorization")?.replace(/^Bearer /, "") ?? "";
    if (method === "POST" && pathname === "/login")
      return answer({ ok: true, result: this.#logins.redeem(secret, Date.now()) });
    const login = this.#logins.require(secret);
    if (pathname === "/changes" && server.upgrade(request)) return undefined;
    // An action may wait for the passkey, or for a token.
    server.timeout(request, 0);
    return answer({ ok: true, result: await this.#perform(pathname, request, login) });
  }

  async #perform(path: string, request: Request, login: Login): Promise<unknown> {
    const { daemon, lookup, ceremonies } = this;
    if (path === "/call") {
      const confirm = (action: GuardedAction): Promise<void> =>
        ceremonies.confirmed(action, () => {
          if (request.signal.aborted) throw new BrigadeError("unavailable", "The page was closed.", "Try again.");
        });
      const askSecret = (prompt: string): Promise<string> => this.#prompts.ask(login, prompt, request.signal);
      return runForPage({ daemon, lookup, login, confirm, askSecret }, await bodyOf(request, pageCall));
    }
    const { id, response, secret } = await bodyOf(request, pageAnswer);
    switch (path) {
      case "/passkey/begin":
        return ceremonies.beginEnrolment();
      case "/passkey/enrol":
        return ceremonies.enrol(response).finally(() => daemon.db.synced());
      case "/passkey/waiting":
        return ceremonies.waiting();
      case "/passkey/confirm":
        return ceremonies.confirm(id, response);
      case "/passkey/cancel":
        return ceremonies.cancel(id);
      case "/prompts/waiting":
        return this.#prompts.waitingFor(login);
      case "/prompts/answer":
        return this.#prompts.answer(id, secret);
      default:
        throw new BrigadeError("not_found", "The console has no such address.", "Reload the page.");
    }
  }

  #failure(error: unknown): Response {
    const body = errorBody(error);
    if (body.code === "internal") this.daemon.host.report(error instanceof Error ? String(error.stack) : body.message);
    return answer({ ok: false, error: body }, body.code === "unauthenticated" ? 401 : 400);
  }
}
