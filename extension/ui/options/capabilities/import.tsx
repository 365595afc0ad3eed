// Imports recipes from a file: an OpenAPI document, a pack, or hand-written recipes.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { FileButton } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { OpenApi } from "../../../background/features/capabilities/openapi";
import type { Pack } from "../../../background/features/capabilities/pack";
import type { Recipe } from "../../../background/features/capabilities/recipe";
import { t } from "../../../i18n/messages";
import type { RequestAuth } from "../../../shared/page-request";
import { FormButtons, Select, submitHandler, TextField } from "../../components/form";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type CapabilitiesState, ScrollList } from "./common";
import { PackReview } from "./packs";

const LOGIN_LABELS = {
  cookies: t("login-cookies"),
  cookie: t("login-csrf-cookie"),
  meta: t("login-csrf-page"),
  response: t("login-csrf-request"),
  bearer: t("login-bearer"),
  none: t("login-none"),
};
type LoginKind = keyof typeof LOGIN_LABELS;

/** The fields that each kind of login needs. A field with an example is required. */
const LOGIN_FIELDS: Partial<Record<LoginKind, [name: string, label: string, example: string][]>> = {
  cookie: [
    ["selector", t("cookie-name"), "XSRF-TOKEN"],
    ["header", t("header-name"), "X-XSRF-TOKEN"],
  ],
  meta: [
    ["selector", t("css-selector"), 'meta[name="csrf-token"]'],
    ["header", t("header-name"), "X-CSRF-Token"],
  ],
  response: [
    ["endpoint", t("path-to-ask"), "/api/csrf"],
    ["selector", t("field-of-its-answer"), "csrfToken"],
    ["header", t("header-name"), "X-CSRF-Token"],
  ],
  bearer: [
    ["key", t("storage-key"), "access_token"],
    ["path", t("json-field"), ""],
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
      <p>{t("openapi-summary", { count: api.operations.length })}</p>
      <div class="side-by-side">
        <TextField label={t("name")} name="name" defaultValue={api.name} />
        <TextField
          label={t("api-address")}
          name="address"
          defaultValue={api.address.startsWith("http") ? api.address : ""}
          placeholder="https://example.com"
          required
        />
      </div>
      <Select label={t("login")} options={LOGIN_LABELS} value={login} onChange={setLogin} />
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
      <FormButtons label={t("import")} busy={busy} onCancel={onCancel} />
    </form>
  );
}

/** What a file gave: a document or a pack that waits for the owner, or the outcome of importing it. */
type ImportResult = { api?: OpenApi; pack?: Pack; message?: string; skipped?: string[] };

export function ImportCard({ state }: { state: CapabilitiesState }): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ api, pack, message, skipped = [] }, setResult] = useState<ImportResult>({});
  const addRecipes = async (name: string, description: string, recipes: Recipe[], skipped: string[] = []) => {
    if (recipes.length === 0) throw new Error(t("import-nothing", { reason: skipped[0] }));
    const id = await worker.capabilities.add(name, description, recipes);
    setResult({ message: t("imported-recipes", { count: recipes.length, id }), skipped });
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
    <Card title={t("import-title")} error={error}>
      {api && (
        <OpenApiForm api={api} busy={busy} onImport={importOpenApi(api)} onCancel={() => setResult({})} />
      )}
      {pack && <PackReview pack={pack} state={state} onClose={(message) => setResult({ message })} />}
      {!api && !pack && (
        <>
          <p class="muted">{t("import-recipes-detail")}</p>
          <FileButton label={t("choose-a-file")} accept=".json,.yaml,.yml" onFile={importFile} />
        </>
      )}
      {(busy || message) && (
        <p class={busy ? "notice" : "notice ok"} role="status">
          {busy ? t("reading") : message}
        </p>
      )}
      {skipped.length > 0 && (
        <details>
          <summary>{t("count-operations-left-out", { count: skipped.length })}</summary>
          <ScrollList label={t("operations-left-out")}>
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
