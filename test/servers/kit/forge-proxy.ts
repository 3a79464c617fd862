type Pass = (path?: string) => Promise<Response>;
type Rule = (
  request: Request,
  path: string,
  pass: Pass,
  body?: Uint8Array,
) => Response | undefined | Promise<Response | undefined>;

/** Stands between daemons and a real forge. A rule may answer in its place, or pass the request on and lose the answer. */
export function startForgeProxy(forge: string) {
  const proxy = { rule: undefined as Rule | undefined, requests: [] as string[] };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 120,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      const { method, headers } = request;
      proxy.requests.push(`${method} ${pathname}${search}`);
      const body = method === "GET" ? undefined : await request.bytes();
      headers.delete("transfer-encoding");
      const pass: Pass = (path = pathname) =>
        fetch(forge + path + search, { method, headers, body, redirect: "manual", decompress: false });
      return (await proxy.rule?.(request, pathname, pass, body)) ?? pass();
    },
  });
  return Object.assign(proxy, {
    url: `http://127.0.0.1:${server.port}`,
    [Symbol.dispose]: () => void server.stop(true),
  });
}
