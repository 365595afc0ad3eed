// Runs the OAuth authorization page: sends the extension's code, waits for the owner's answer, and returns
// to the client. The server renders every step and message, and this script chooses which are shown.
import { Api, ApiError } from "../api/client";
import { OAuthApi } from "../api/oauth";

const POLL_MS = 1000;
/** The ticket is kept for this tab and this request, so that a reload goes on waiting. */
const TICKET_KEY = `fsb-oauth-ticket ${location.search}`;
/** The message for each of the API's error codes. */
const MESSAGES: Record<string, string> = {
  pair_token_required: "wrong",
  pair_token_invalid_or_expired: "wrong",
  pair_token_already_used: "spent",
  pair_token_expired: "spent",
  wrong_kind_of_code: "kind",
  pair_rate_limited: "limited",
  rate_limited: "limited",
  not_found: "ended",
  unreachable: "unreachable",
};

const api = new OAuthApi(new Api(location.origin));
const find = <T extends HTMLElement>(selector: string) => document.querySelector(selector) as T;
const [form, field] = [find<HTMLFormElement>("form"), find<HTMLInputElement>("#code")];
const submitButton = find<HTMLButtonElement>("form button");
const codeOf = (error: unknown): string => (error instanceof ApiError ? error.code : "");

/** Shows one step, with the message for `error` if there is one. */
function show(step: string, error?: unknown): void {
  const message = error === undefined ? undefined : (MESSAGES[codeOf(error)] ?? "failed");
  for (const element of document.querySelectorAll<HTMLElement>("[data-step], [data-error]"))
    element.hidden = element.dataset.step ? element.dataset.step !== step : element.dataset.error !== message;
  field.setAttribute("aria-invalid", String(message === "wrong"));
  (step === "code" ? field : find(`[data-step="${step}"]`)).focus();
  if (step === "code") field.select();
}

function askAgain(error?: unknown): void {
  sessionStorage.removeItem(TICKET_KEY);
  form.reset();
  show("code", error);
}

async function poll(ticket: string): Promise<void> {
  const reply = await api.outcome(ticket).then(
    (outcome) => ({ outcome, error: undefined }),
    (error: unknown) => ({ outcome: undefined, error }),
  );
  if (sessionStorage.getItem(TICKET_KEY) !== ticket) return;
  const { outcome, error } = reply;
  if (codeOf(error) === "not_found") return askAgain(error);
  find("#offline").hidden = outcome !== undefined;
  if (!outcome || outcome.status === "pending") return void setTimeout(poll, POLL_MS, ticket);
  // A browser may open an app's scheme only from a click, so the step has the link too.
  find<HTMLAnchorElement>(`[data-step="${outcome.status}"] a`).href = outcome.redirect;
  show(outcome.status);
  if (outcome.status === "denied") sessionStorage.removeItem(TICKET_KEY);
  location.replace(outcome.redirect);
}

function waitForOwner(ticket: string): void {
  sessionStorage.setItem(TICKET_KEY, ticket);
  show("pending");
  void poll(ticket);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  submitButton.disabled = true;
  try {
    waitForOwner(await api.submit(location.search, field.value));
  } catch (error) {
    show("code", error);
  }
  submitButton.disabled = false;
});
// The second click of a double click would land on whatever the first brought up.
addEventListener("click", (event) => event.detail > 1 && event.preventDefault(), true);
find("#restart").addEventListener("click", (event) => event.defaultPrevented || askAgain());
submitButton.disabled = false;
const savedTicket = sessionStorage.getItem(TICKET_KEY);
if (savedTicket) waitForOwner(savedTicket);
