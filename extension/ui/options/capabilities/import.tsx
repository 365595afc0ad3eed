// Adds recipes from a file: an OpenAPI document, a pack, or recipes written by hand.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../web/ui/format";
import { Failure, FileButton, useAction } from "../../../../web/ui/parts";
import type { OpenApi } from "../../../background/features/capabilities/openapi";
import type { Pack } from "../../../background/features/capabilities/pack";
import type { Auth, Recipe } from "../../../background/features/capabilities/recipe";
import { Card } from "../../components/form";
import { worker } from "../../components/worker-client";
import { Scroller, Select, type State, submitted, TextField } from "./common";
import { PackReview } from "./packs";

const LOGINS = {
  cookies: "Cookies",
  cookie: "Cookies, and a CSRF token from a cookie",
  meta: "Cookies, and a CSRF token in the page",
  response: "Cookies, and a CSRF token from a request",
  bearer: "A bearer token in the page’s storage",
  none: "No login",
};
type Login = keyof typeof LOGINS;

/** What each login asks for: a field's name, its label and an example. */
const DETAILS: Partial<Record<Login, [name: string, label: string, example: string][]>> = {
  cookie: [
    ["selector", "Cookie name", "XSRF-TOKEN"],
    ["header", "Header name", "X-XSRF-TOKEN"],
  ],
  meta: [
    ["selector", "CSS selector", 'meta[name="csrf-token"]'],
    ["header", "Header name", "X-CSRF-Token"],
  ],
  response: [
    ["endpoint", "Path to ask", "/api/csrf"],
    ["selector", "Field of its answer", "csrfToken"],
    ["header", "Header name", "X-CSRF-Token"],
  ],
  bearer: [
    ["key", "Storage key", "access_token"],
    ["path", "Field, if the value is JSON", ""],
  ],
};

function authOf(login: Login, read: (name: string) => string): Auth {
  const details = Object.fromEntries((DETAILS[login] ?? []).map(([name]) => [name, read(name) || undefined]));
  if (login === "bearer") return { authStrategy: "bearer-from-storage", bearer: details as Auth["bearer"] };
  if (!DETAILS[login]) return { authStrategy: login === "none" ? "none" : "same-origin-cookie" };
  return { authStrategy: "csrf-header-scrape", csrf: { from: login, ...details } as Auth["csrf"] };
}

interface FormProps {
  api: OpenApi;
  busy: boolean;
  onImport(name: string, address: string, auth: Auth): void;
  onCancel(): void;
}

function ApiForm({ api, busy, onImport, onCancel }: FormProps): JSX.Element {
  const [login, setLogin] = useState<Login>("cookies");
  return (
    <form
      class="stack"
      onSubmit={submitted((read) => onImport(read("name"), read("address"), authOf(login, read)))}
    >
      <p>
        The document has {plural(api.operations.length, "operation")}. Say where they run, and how the site
        knows you.
      </p>
      <div class="side-by-side">
        <TextField label="Name" name="name" defaultValue={api.name} />
        <TextField
          label="Address of the API"
          name="address"
          defaultValue={api.address.startsWith("http") ? api.address : ""}
          placeholder="https://example.com"
          required
        />
      </div>
      <Select label="Login" choices={LOGINS} value={login} onChange={setLogin} />
      {DETAILS[login] && (
        <div class="side-by-side" key={login}>
          {DETAILS[login].map(([name, label, example]) => (
            <TextField
              key={name}
              label={label}
              name={name}
              defaultValue={example}
              required={example !== ""}
            />
          ))}
        </div>
      )}
      <div class="buttons">
        <button type="submit" class="button primary" disabled={busy}>
          Import
        </button>
        <button type="button" class="button quiet" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}

export function ImportCard({ state }: { state: State }): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ api, pack, done, skipped = [] }, show] = useState<{
    api?: OpenApi;
    pack?: Pack;
    done?: string;
    skipped?: string[];
  }>({});
  const keep = async (name: string, description: string, recipes: Recipe[], skipped: string[] = []) => {
    if (recipes.length === 0) throw new Error(`No operation can be imported. ${skipped[0]}`);
    const id = await worker.capabilities.add(name, description, recipes);
    show({ done: `Imported ${plural(recipes.length, "recipe")} as ${id}.`, skipped });
  };
  const open = (file: File) =>
    act(async () => {
      show({});
      const opened = await (await import("../../../background/features/capabilities/file")).openFile(file);
      if ("api" in opened) show(opened);
      else if ("pack" in opened) show({ pack: await worker.capabilities.inspect(opened.pack) });
      else await keep(file.name.replace(/\.\w+$/, ""), "", opened.recipes);
    });
  const finish = (from: OpenApi) => (name: string, address: string, auth: Auth) =>
    act(() => {
      const { recipes, skipped } = from.recipes(address, auth);
      return keep(name, from.description, recipes, skipped);
    });
  return (
    <Card title="Import">
      {api && <ApiForm api={api} busy={busy} onImport={finish(api)} onCancel={() => show({})} />}
      {pack && <PackReview pack={pack} state={state} onClose={(done) => show({ done })} />}
      {!api && !pack && (
        <>
          <p class="muted">
            An OpenAPI 3 or Swagger 2 document in JSON or YAML, a signed pack, or your own recipes.
          </p>
          <FileButton label="Choose a file" accept=".json,.yaml,.yml" onFile={open} />
        </>
      )}
      {(busy || done) && (
        <p class={busy ? "notice" : "notice ok"} role="status">
          {busy ? "Reading…" : done}
        </p>
      )}
      {skipped.length > 0 && (
        <details>
          <summary>{plural(skipped.length, "operation")} left out</summary>
          <Scroller label="Operations left out">
            {skipped.map((why) => (
              <li key={why} class="request">
                {why}
              </li>
            ))}
          </Scroller>
        </details>
      )}
      <Failure error={error} />
    </Card>
  );
}
