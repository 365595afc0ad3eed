// A loopback web server for the pages that tests mirror.
import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export class Site {
  /** The path of each request so far. */
  readonly requests: string[] = [];
  readonly #routes = new Map<string, RequestListener>();
  readonly #server = createServer((request, response) => {
    const path = (request.url ?? "/").replace(/\?.*/, "");
    this.requests.push(path);
    const route = this.#routes.get(path) ?? this.#routes.get("*");
    if (route) route(request, response);
    else response.writeHead(404).end("Not found");
  });

  async start(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  /** Any host under `.test` reaches this server too, as a site of its own. */
  url(path = "/", host = "127.0.0.1"): string {
    return `http://${host}:${(this.#server.address() as AddressInfo).port}${path}`;
  }

  /** Answers `path` ("*" for all others) with `handler`, and returns its URL. */
  route(path: string, handler: RequestListener, host?: string): string {
    this.#routes.set(path, handler);
    return this.url(path, host);
  }

  /** The response to the next request for `path`, for the test to finish. */
  hold(path: string): Promise<ServerResponse> {
    return new Promise((asked) => this.route(path, (_, response) => asked(response)));
  }

  /** Serves `html`, after a doctype, at `path` and returns its URL. */
  page(path: string, html: string, host?: string): string {
    const headers = { "Content-Type": "text/html; charset=utf-8" };
    return this.route(
      path,
      (_, response) => response.writeHead(200, headers).end(`<!doctype html>${html}`),
      host,
    );
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }
}
