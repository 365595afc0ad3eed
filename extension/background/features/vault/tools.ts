// The tools that list the vault's logins and cards, and fill them into pages. None returns a secret.

import * as z from "zod/mini";
import { toLine } from "../../../../web/util/text";
import { ToolError } from "../../../shared/errors";
import { originOf } from "../../../shared/sites";
import type { FormPart } from "../../../shared/vault-form";
import { approveIfRemote } from "../../dispatch/remote-approval";
import { defineTool, described, type Result, type Tool, text } from "../../dispatch/tool";
import {
  appliesTo,
  bestLogins,
  brandOf,
  type Card,
  isExpired,
  type Login,
  splitExpiry,
  titleOf,
} from "./entries";
import { assignCardFields, cardValues, type FrameForm, fillForms, findForms } from "./fill";
import type { Vault } from "./vault";

/** The time limit of `use_payment_method`, which gives the owner 120 s to answer. */
const CARD_TIMEOUT_MS = 125_000;
/** How long a page has to draw its form. */
const FORM_TIMEOUT_MS = 2000;
const MAX_NAME_CHARS = 80;

const loginsOf = async (vault: Vault) => (await vault.entries()).filter((entry) => entry.kind === "login");
const cardsOf = async (vault: Vault) => (await vault.entries()).filter((entry) => entry.kind === "card");

async function requireCard(vault: Vault, id: string): Promise<Card> {
  const card = (await cardsOf(vault)).find((one) => one.id === id.toLowerCase());
  if (!card)
    throw new ToolError("PAYMENT_METHOD_NOT_FOUND", "No saved card has that id.", {
      next: "Use an id from list_payment_methods.",
    });
  if (isExpired(card.expiry, Date.now()))
    throw new ToolError("PAYMENT_METHOD_EXPIRED", "That card has expired.", {
      next: "Ask the user for another card.",
    });
  return card;
}

/** Picks the frame to sign in to, or throws what the agent should do next. It names no login. */
function findLoginForm(forms: [FrameForm, ...FrameForm[]], logins: Login[]): FrameForm {
  const usable = forms.filter(({ origin }) => logins.some((login) => appliesTo(login, origin)));
  if (!usable[0])
    throw new ToolError("CREDENTIAL_NOT_FOUND", `No login is saved for ${forms[0].origin}.`, {
      next: "Ask the user to sign in, or to save a login for exactly this scheme, host and port.",
    });
  const form =
    usable.find(({ parts }) => parts.includes("password")) ?? usable.find(({ parts }) => parts.length);
  if (!form)
    throw new ToolError("ELEMENT_NOT_FOUND", `${usable[0].origin} shows no login fields of its own.`, {
      next: "Open the sign-in form, then call again.",
    });
  return form;
}

/** Picks the frame to sign in to and the one login for it. Its error lists the site's user names. */
function findLogin(
  forms: [FrameForm, ...FrameForm[]],
  logins: Login[],
  username?: string,
): [FrameForm, Login] {
  const form = findLoginForm(forms, logins);
  const [login, another] = bestLogins(logins, form.origin, username);
  if (login && !another) return [form, login];
  const usernames = logins.filter((one) => appliesTo(one, form.origin)).map((one) => one.username);
  const details = { usernames, next: `Pass one of these as username: ${usernames.join(", ")}` };
  throw login
    ? new ToolError("AMBIGUOUS_CREDENTIAL", `Several logins are saved for ${form.origin}.`, details)
    : new ToolError("CREDENTIAL_NOT_FOUND", `No login for ${form.origin} has that user name.`, details);
}

/** Reports which of the fields that were found are filled. It throws if none is. */
function fillResult(found: FormPart[], filled: FormPart[]): Result {
  if (filled.length === 0)
    throw new ToolError("FORM_INCOMPLETE", `Nothing was filled. The form asks for: ${found.join(", ")}.`, {
      next: "Ask the user to fill in the form.",
    });
  const unfilled = found.filter((part) => !filled.includes(part));
  return unfilled.length ? { filled, unfilled, next: "Ask the user to type what is unfilled." } : { filled };
}

function describePayment(card: Card, merchant: string, forms: FrameForm[]): string {
  const origins = new Set([merchant, ...forms.map(({ origin }) => origin)]);
  const lines = [...origins].map((origin) => {
    const warning = origin.startsWith("https:") ? "" : " (not encrypted)";
    return `${origin === merchant ? "Merchant" : "Payment frame"}: ${new URL(origin).host}${warning}`;
  });
  return [titleOf(card), ...lines].join("\n");
}

export const vaultTools = (vault: Vault): Tool[] => [
  defineTool({
    name: "list_credentials",
    group: "vault",
    effect: "read",
    description: "List the saved logins' sites and user names.",
    input: {},
    async run(_, context) {
      const action = "See the sites and user names of your saved logins.";
      const saved = await vault.peekEntries();
      if (!saved.some((entry) => entry.kind === "login" && context.policy().allows(entry.site)))
        return { credentials: [] };
      await approveIfRemote(context, "list_credentials", action);
      const policy = context.policy();
      const credentials = (await loginsOf(vault))
        .filter(({ site }) => policy.allows(site))
        .map(({ site, username, allowSubdomains }) => ({
          domain: new URL(site).hostname,
          username,
          origin: site,
          allowSubdomains,
        }));
      return { credentials };
    },
  }),
  defineTool({
    name: "fill_credential",
    mayAskApproval: true,
    replay: { kind: "needs-person" },
    group: "vault",
    effect: "write",
    target: "page",
    slim: true,
    description: "Fill the page's login form from the user's vault, without submitting it.",
    input: {
      domain: z.optional(described(text(), "Ignored")),
      username: z.optional(described(text(1000).check(z.trim()), "If the site has several logins")),
    },
    async run({ username }, context) {
      const { page } = context;
      const named = username ? ` “${toLine(username, MAX_NAME_CHARS)}”` : "";
      // Nobody is asked about a call that cannot work.
      const saved = (await vault.peekEntries()).filter((entry) => entry.kind === "login");
      await page.retry(async () => findLoginForm(await findForms(page, "login"), saved), FORM_TIMEOUT_MS);
      await approveIfRemote(context, "fill_credential", `Fill in your saved login${named}.`);
      const logins = await loginsOf(vault);
      const [form, login] = await page.retry(
        async () => findLogin(await findForms(page, "login"), logins, username),
        FORM_TIMEOUT_MS,
      );
      // The first question named only the page's own site.
      if (form.origin !== originOf((await chrome.tabs.get(page.tabId)).url ?? ""))
        await approveIfRemote(
          context,
          "fill_credential",
          `Fill in your login for ${form.origin}, in a frame.`,
        );
      const filled = await fillForms(page, vault.filledSecrets, "login", [form], login);
      return {
        ...(!form.parts.includes("password") && { next: "Go on to the password step, then call again." }),
        ...fillResult(form.parts, filled),
        fieldsFound: form.parts,
        username: login.username,
      };
    },
  }),
  defineTool({
    name: "list_payment_methods",
    group: "vault",
    effect: "read",
    description: "List the saved cards, by brand and last four digits.",
    input: {},
    async run(_, context) {
      const action = "See the brand, last four digits, holder and expiry of your saved cards.";
      if (!(await vault.peekEntries()).some(({ kind }) => kind === "card")) return { paymentMethods: [] };
      await approveIfRemote(context, "list_payment_methods", action);
      const paymentMethods = (await cardsOf(vault)).map(({ id, number, holder, expiry }) => ({
        id,
        cardBrand: brandOf(number),
        last4: number.slice(-4),
        cardholderName: holder,
        expiryMonth: splitExpiry(expiry).month,
        expiryYearLast2: expiry.slice(-2),
      }));
      return { paymentMethods };
    },
  }),
  defineTool({
    name: "use_payment_method",
    hasLongStockTimeout: true,
    replay: { kind: "needs-person" },
    group: "vault",
    effect: "write",
    target: "page",
    timeoutMs: CARD_TIMEOUT_MS,
    description:
      "Fill the page's card form once the user approves, without submitting it. Waits up to 2 minutes.",
    input: { payment_method_id: text(100).check(z.trim()) },
    async run({ payment_method_id: id }, { caller, page, approve }) {
      const findCardForms = () =>
        page.retry(async () => {
          const all = await findForms(page, "card");
          return { merchant: all[0].origin, forms: assignCardFields(all) };
        }, FORM_TIMEOUT_MS);
      const shownCard = await requireCard(vault, id);
      const shown = await findCardForms();
      const detail = () => describePayment(shownCard, shown.merchant, shown.forms);
      await approve({ title: `Let ${toLine(caller.name, MAX_NAME_CHARS)} fill in this card?`, detail, page });
      page.receivedSecret = true;
      // The vault may have locked during the wait, and a payment frame may have loaded another site.
      const card = await requireCard(vault, id);
      const { merchant, forms } = await findCardForms();
      const approved = [shown.merchant, ...shown.forms.map(({ origin }) => origin)];
      if (merchant !== shown.merchant || forms.some(({ origin }) => !approved.includes(origin)))
        throw new ToolError("INVALID_ORIGIN", "The form is no longer on the site that the user approved.");
      const found = forms.flatMap(({ parts }) => parts);
      const filled = await fillForms(page, vault.filledSecrets, "card", forms, cardValues(card));
      return { ...fillResult(found, filled), totalFieldsDetected: found.length };
    },
  }),
];
