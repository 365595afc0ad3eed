// Logins and cards under a passphrase: the tools. None gives a secret back.

import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import type { Part } from "../../../shared/vault-form";
import { approveIfRemote } from "../../dispatch/remote-approval";
import { defineTool, described, type Result, type Tool, text } from "../../dispatch/tool";
import {
  appliesTo,
  brandOf,
  type Card,
  expiryOf,
  isExpired,
  type Login,
  loginsFor,
  titleOf,
} from "./entries";
import { cardValues, type Form, fill, planCard, survey } from "./fill";
import type { Vault } from "./vault";

/** The owner has 120 s to answer. */
const CARD_TIMEOUT_MS = 125_000;
/** How long a page has to draw its form. */
const FORM_TIMEOUT_MS = 2000;
const MAX_NAME_CHARS = 80;

const loginsOf = async (vault: Vault) => (await vault.entries()).filter((entry) => entry.kind === "login");
const cardsOf = async (vault: Vault) => (await vault.entries()).filter((entry) => entry.kind === "card");
const brief = (name: string): string => name.replace(/\s+/g, " ").slice(0, MAX_NAME_CHARS);

async function cardOf(vault: Vault, id: string): Promise<Card> {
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

function findLogin(forms: [Form, ...Form[]], logins: Login[], username?: string): [Form, Login] {
  const known = forms.filter(({ origin }) => logins.some((login) => appliesTo(login, origin)));
  if (known.length === 0)
    throw new ToolError("CREDENTIAL_NOT_FOUND", `No login is saved for ${forms[0].origin}.`, {
      next: "Ask the user to sign in, or to save a login for exactly this scheme, host and port.",
    });
  const form =
    known.find(({ parts }) => parts.includes("password")) ?? known.find(({ parts }) => parts.length);
  if (!form)
    throw new ToolError("ELEMENT_NOT_FOUND", `${known[0]?.origin} shows no login fields of its own.`, {
      next: "Open the sign-in form, then call again.",
    });
  const [login, another] = loginsFor(logins, form.origin, username);
  if (login && !another) return [form, login];
  const usernames = logins.filter((one) => appliesTo(one, form.origin)).map((one) => one.username);
  const details = { usernames, next: `Pass one of these as username: ${usernames.join(", ")}` };
  throw login
    ? new ToolError("AMBIGUOUS_CREDENTIAL", `Several logins are saved for ${form.origin}.`, details)
    : new ToolError("CREDENTIAL_NOT_FOUND", `No login for ${form.origin} has that user name.`, details);
}

function outcome(found: Part[], filled: Part[]): Result {
  if (filled.length === 0)
    throw new ToolError("FORM_INCOMPLETE", `Nothing was filled. The form asks for: ${found.join(", ")}.`, {
      next: "Ask the user to fill in the form.",
    });
  const unfilled = found.filter((part) => !filled.includes(part));
  return unfilled.length ? { filled, unfilled, next: "Ask the user to type what is unfilled." } : { filled };
}

function describePayment(card: Card, merchant: string, forms: Form[]): string {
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
      await approveIfRemote(
        context,
        "list_credentials",
        "See the sites and user names of your saved logins.",
      );
      const gate = context.policy();
      const credentials = (await loginsOf(vault))
        .filter(({ site }) => gate.allows(site))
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
      await approveIfRemote(
        context,
        "fill_credential",
        `Fill in your saved login${username ? ` “${brief(username)}”` : ""}.`,
      );
      const logins = await loginsOf(vault);
      const [form, login] = await page.retry(
        async () => findLogin(await survey(page, "login"), logins, username),
        FORM_TIMEOUT_MS,
      );
      const filled = await fill(page, vault.filledSecrets, "login", [form], login);
      return {
        ...(!form.parts.includes("password") && { next: "Go on to the password step, then call again." }),
        ...outcome(form.parts, filled),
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
      await approveIfRemote(
        context,
        "list_payment_methods",
        "See the brand, last four digits, holder and expiry of your saved cards.",
      );
      const paymentMethods = (await cardsOf(vault)).map(({ id, number, holder, expiry }) => ({
        id,
        cardBrand: brandOf(number),
        last4: number.slice(-4),
        cardholderName: holder,
        expiryMonth: expiryOf(expiry).month,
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
      const plan = () =>
        page.retry(async () => {
          const all = await survey(page, "card");
          return { merchant: all[0].origin, forms: planCard(all) };
        }, FORM_TIMEOUT_MS);
      const [shown, asked] = [await cardOf(vault, id), await plan()];
      const detail = () => describePayment(shown, asked.merchant, asked.forms);
      await approve({ title: `Let ${brief(caller.name)} fill in this card?`, detail, page });
      page.receivedSecret = true;
      // The vault may have locked during the wait, and a payment frame may have loaded another site.
      const [card, { merchant, forms }] = [await cardOf(vault, id), await plan()];
      const approved = [asked.merchant, ...asked.forms.map(({ origin }) => origin)];
      if (merchant !== asked.merchant || forms.some(({ origin }) => !approved.includes(origin)))
        throw new ToolError("INVALID_ORIGIN", "The form is no longer on the site that the user approved.");
      const found = forms.flatMap(({ parts }) => parts);
      const filled = await fill(page, vault.filledSecrets, "card", forms, cardValues(card));
      return { ...outcome(found, filled), totalFieldsDetected: found.length };
    },
  }),
];
