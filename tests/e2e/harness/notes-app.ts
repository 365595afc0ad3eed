// A small app with a login and an API, and ways to call it through capabilities.
import { text } from "node:stream/consumers";

export const [CSRF, BEARER] = ["csrf-1f3a9c77d2", "bearer-77aa01bc9e"];

/** Serves the app. Its home page logs the browser in, a write needs the CSRF token, and `answer` overrides the API. */
export function notesApp(site) {
  const app = { notes: [{ id: "groceries", title: "Milk" }], answer: undefined };
  site.route("/", (_, response) =>
    response
      .writeHead(200, {
        "Content-Type": "text/html",
        "Set-Cookie": ["session=ada; HttpOnly", `xsrf=${CSRF}`],
      })
      .end(`<title>Notes</title><meta name="csrf-token" content="${CSRF}">
        <script>localStorage.auth = JSON.stringify({ user: { token: "${BEARER}" } })</script>`),
  );
  site.page("/login", "<h1>Log in</h1>");
  // Chromium asks for it at any time, which must not pass for a call.
  site.page("/favicon.ico", "");
  site.route("*", async (request, response) => {
    const { method, url, headers } = request;
    const send = (status, value) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
    const body = await text(request);
    if (app.answer) return app.answer(response);
    if (url.startsWith("/echo")) return send(200, { url, body, headers, isCsrf: headers["x-csrf"] === CSRF });
    if (url === "/csrf") return send(200, { data: { token: CSRF } });
    if (url === "/api/me")
      return send(headers.authorization === `Bearer ${BEARER}` ? 200 : 401, { name: "ada" });
    if (!headers.cookie?.includes("session=ada"))
      return response.writeHead(302, { Location: "/login" }).end();
    if (method === "GET") return send(200, app.notes);
    if (headers["x-csrf"] !== CSRF) return send(403, { error: "Bad CSRF token" });
    if (method === "POST") app.notes.push({ id: `n${app.notes.length}`, ...JSON.parse(body) });
    else app.notes = app.notes.filter(({ id }) => url !== `/api/notes/${id}`);
    return send(method === "POST" ? 201 : 200, app.notes.at(-1));
  });
  return app;
}

/** A recipe that lists the notes, unless `more` says otherwise. */
export const recipe = (origin, id, more = {}) => ({
  ...{
    schemaVersion: 2,
    id,
    origin,
    endpoint: "/api/notes",
    method: "GET",
    authStrategy: "same-origin-cookie",
  },
  ...more,
});

/** The capability tools, as `agent` calls them. */
export const caller = (agent) => ({
  call: (slug, params = {}) => agent.call("invoke_capability", { slug, params }),
  fail: (slug, params = {}) => agent.fail("invoke_capability", { slug, params }),
  search: async (query, more = {}) => (await agent.call("search_capabilities", { query, ...more })).results,
});

/** A file for a file input. */
export const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
