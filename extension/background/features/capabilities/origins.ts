// Decides which origins' APIs may be called, and when the owner must approve first. Pure functions.
import * as z from "zod/mini";
import { type ErrorCode, ToolError } from "../../../shared/errors";
import { isListed } from "../../../shared/sites";
import type { SideEffect } from "./recipe";

const sites = (names: string): string[] => names.trim().split(/\s+/);

/** Sites that are never called: their APIs give out passwords, or control an account that opens others. */
const DENIED = sites(`1password.com 1password.eu 1password.ca bitwarden.com bitwarden.eu lastpass.com
  dashlane.com keepersecurity.com nordpass.com pass.proton.me account.proton.me accounts.google.com
  myaccount.google.com appleid.apple.com account.apple.com login.microsoftonline.com login.live.com
  account.live.com login.yahoo.com signin.aws.amazon.com login.gov id.me`);
const DENIED_NAME = /(^|\.)(passwords|bitwarden|vaultwarden|passbolt)\./;

/** Sites with stricter defaults: money, mail, messages, health, payroll, taxes, cloud and domain consoles. */
const SENSITIVE = sites(`paypal.com stripe.com wise.com revolut.com venmo.com cash.app klarna.com chase.com
  wellsfargo.com citi.com capitalone.com americanexpress.com discover.com hsbc.com hsbc.co.uk barclays.co.uk
  natwest.com monzo.com n26.com ing.com santander.com bbva.com rbc.com td.com fidelity.com schwab.com
  vanguard.com robinhood.com etrade.com interactivebrokers.com coinbase.com binance.com kraken.com alipay.com
  outlook.com outlook.live.com outlook.office.com outlook.office365.com proton.me icloud.com hey.com
  web.whatsapp.com web.telegram.org messenger.com nhs.uk kp.org 23andme.com doctolib.fr intuit.com adp.com
  gusto.com myworkday.com xero.com console.aws.amazon.com console.cloud.google.com admin.google.com
  portal.azure.com dash.cloudflare.com okta.com godaddy.com namecheap.com gc.ca canada.ca europa.eu bund.de`);
const SENSITIVE_NAME =
  /ban[kc]|banque|sparkasse|creditunion|wallet|payroll|health|mychart|patient|mail\.|(^|\.)(pay|tax)\.|\.(gov|mil|gouv|gob|govt)(\.[a-z]{2})?$|\.go\.[a-z]{2}$/;

export function sensitivityOf(origin: string): "denied" | "sensitive" | "ordinary" {
  const host = new URL(origin).hostname.replace(/\.$/, "");
  if (isListed(origin, DENIED) || DENIED_NAME.test(host)) return "denied";
  return isListed(origin, SENSITIVE) || SENSITIVE_NAME.test(host) ? "sensitive" : "ordinary";
}

const Mode = z.enum(["off", "ask", "auto"]);
/** The owner's choice for an origin. `mode` is for every call, and `writes` for those that change data. */
export const Consent = z.object({ mode: Mode, writes: Mode });
export type Consent = z.infer<typeof Consent>;

export const defaultConsent = (origin: string): Consent =>
  sensitivityOf(origin) === "ordinary" ? { mode: "auto", writes: "ask" } : { mode: "ask", writes: "off" };

/** Returns the error that refuses a call outright, or undefined if consent allows it. */
export function consentError(origin: string, consent: Consent, effect: SideEffect): ToolError | undefined {
  const refuse = (code: ErrorCode, message: string, next = "The owner can change that under Capabilities.") =>
    new ToolError(code, message, { next });
  if (sensitivityOf(origin) === "denied")
    return refuse(
      "RECIPE_CONSENT_BLOCKED",
      `${origin} holds passwords or accounts, so its API is never called.`,
      "Do not try again.",
    );
  if (consent.mode === "off")
    return refuse("RECIPE_CONSENT_REQUIRED", `Calls to ${origin} are switched off.`);
  if (effect !== "read" && consent.writes === "off")
    return refuse("RECIPE_CONSENT_MUTATING_REQUIRED", `Writes to ${origin} are switched off.`);
  return undefined;
}

/**
 * Whether the owner must approve a call. Consent to write without asking covers no deletion, no sensitive
 * origin and no remote caller.
 */
export function needsApproval(
  origin: string,
  consent: Consent,
  effect: SideEffect,
  isRemote: boolean,
): boolean {
  if (consent.mode === "ask") return true;
  const isRoutine = effect === "write" && !isRemote && sensitivityOf(origin) === "ordinary";
  return effect !== "read" && !(isRoutine && consent.writes === "auto");
}
