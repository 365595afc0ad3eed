// Imports recipes from a file: an OpenAPI document, a pack, or hand-written recipes.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { FileButton } from "../../../../web/ui/components";
import { plural } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import type { OpenApi } from "../../../background/features/capabilities/openapi";
import type { Pack } from "../../../background/features/capabilities/pack";
import type { Recipe } from "../../../background/features/capabilities/recipe";
import type { RequestAuth } from "../../../shared/page-request";
import { FormButtons, Select, submitHandler, TextField } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type CapabilitiesState, ScrollList } from "./common";
import { PackReview } from "./packs";

const LOGIN_LABELS = {
  cookies: "Cookies",
  cookie: "Cookies, and a CSRF token from a cookie",
  meta: "Cookies, and a CSRF token in the page",
  response: "Cookies, and a CSRF token from a request",
  bearer: "A bearer token in the page’s storage",
  none: "No login",
};
type LoginKind = keyof typeof LOGIN_LABELS;

/** The fields that each kind of login needs. A field with an example is required. */
const LOGIN_FIELDS: Partial<Record<LoginKind, [name: string, label: string, example: string][]>> = {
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

function toAuth(login: LoginKind, read: (name: string) => string): RequestAuth {
  const details = Object.fromEntries(
    (LOGIN_FIELDS[login] ?? []).map(([name]) => [name, read(name) || undefined]),
  );
  if (login === "bearer")
    return { authStrategy: "bearer-from-storage", bearer: details as RequestAuth["bearer"] };
  if (!LOGIN_FIELDS[login]) return { authStrategy: login === "none" ? "none" : "same-origin-cookie" };
  return { authStrategy: "csrf-header-scrape", csrf: { from: login, ...details } as RequestAuth["csrf"] };
}

interface OpenApiFormProps {
  api: OpenApi;
  busy: boolean;
  onImport(name: string, address: string, auth: RequestAuth): void;
  onCancel(): void;
}

/** Asks for what an OpenAPI document leaves open: the API's address, and how to log in. */
function OpenApiForm({ api, busy, onImport, onCancel }: OpenApiFormProps): JSX.Element {
  const [login, setLogin] = useState<LoginKind>("cookies");
  return (
    <form
      class="stack"
      onSubmit={submitHandler((read) => onImport(read("name"), read("address"), toAuth(login, read)))}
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
      <Select label="Login" options={LOGIN_LABELS} value={login} onChange={setLogin} />
      {LOGIN_FIELDS[login] && (
        <div class="side-by-side" key={login}>
          {LOGIN_FIELDS[login].map(([name, label, example]) => (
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
      <FormButtons label="Import" busy={busy} onCancel={onCancel} />
    </form>
  );
}

/** What a file gave: a document or a pack that waits for the owner, or the outcome of importing it. */
type ImportResult = { api?: OpenApi; pack?: Pack; message?: string; skipped?: string[] };

export function ImportCard({ state }: { state: CapabilitiesState }): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ api, pack, message, skipped = [] }, setResult] = useState<ImportResult>({});
  const addRecipes = async (name: string, description: string, recipes: Recipe[], skipped: string[] = []) => {
    if (recipes.length === 0) throw new Error(`No operation can be imported. ${skipped[0]}`);
    const id = await worker.capabilities.add(name, description, recipes);
    setResult({ message: `Imported ${plural(recipes.length, "recipe")} as ${id}.`, skipped });
  };
  const importFile = (file: File) =>
    act(async () => {
      setResult({});
      const opened = await (await import("../../../background/features/capabilities/file")).openFile(file);
      if ("api" in opened) setResult(opened);
      else if ("pack" in opened) setResult({ pack: await worker.capabilities.inspect(opened.pack) });
      else await addRecipes(file.name.replace(/\.\w+$/, ""), "", opened.recipes);
    });
  const importOpenApi = (source: OpenApi) => (name: string, address: string, auth: RequestAuth) =>
    act(() => {
      const { recipes, skipped } = source.recipes(address, auth);
      return addRecipes(name, source.description, recipes, skipped);
    });
  return (
    <Card title="Import" error={error}>
      {api && (
        <OpenApiForm api={api} busy={busy} onImport={importOpenApi(api)} onCancel={() => setResult({})} />
      )}
      {pack && <PackReview pack={pack} state={state} onClose={(message) => setResult({ message })} />}
      {!api && !pack && (
        <>
          <p class="muted">
            An OpenAPI 3 or Swagger 2 document in JSON or YAML, a signed pack, or your own recipes.
          </p>
          <FileButton label="Choose a file" accept=".json,.yaml,.yml" onFile={importFile} />
        </>
      )}
      {(busy || message) && (
        <p class={busy ? "notice" : "notice ok"} role="status">
          {busy ? "Reading…" : message}
        </p>
      )}
      {skipped.length > 0 && (
        <details>
          <summary>{plural(skipped.length, "operation")} left out</summary>
          <ScrollList label="Operations left out">
            {skipped.map((reason) => (
              <li key={reason} class="request">
                {reason}
              </li>
            ))}
          </ScrollList>
        </details>
      )}
    </Card>
  );
}
