// Decides which frames of a tab get a login or a card, and hands it to them.
import { ToolError } from "../../../shared/errors";
import type { Part, Values } from "../../../shared/vault-form";
import type { TabHandle } from "../../dispatch/tab-handle";
import { brandOf, type Card, type Entry, expiryOf } from "./entries";
import type { FilledSecretStore } from "./filled-secrets";

/** The fields that one frame shows. */
export interface Form {
  frameId: number;
  origin: string;
  parts: Part[];
}

/** The tab's frames that a person can see, the top one first. */
export async function survey(page: TabHandle, kind: Entry["kind"]): Promise<[Form, ...Form[]]> {
  const [, ...inner] = await page.frames();
  const look = async (frameId: number) => ({
    frameId,
    ...(await page.ask(frameId, "findVaultFields", kind)),
  });
  const top = await look(0);
  page.policy.requireUrl(top.origin);
  const shown = new Map([[0, Promise.resolve<Form | undefined>(top)]]);
  for (const { frameId, parentFrameId, url } of inner) {
    const read = async () => {
      if (!(await shown.get(parentFrameId)) || !(await page.ask(parentFrameId, "isFrameSeen", frameId)))
        return;
      const form = await look(frameId);
      // A sandboxed frame has no origin, and one that has just navigated has not passed the gate.
      const isOwn = url.startsWith("about:") || form.origin === new URL(url).origin;
      return isOwn && form.origin !== "null" ? form : undefined;
    };
    shown.set(
      frameId,
      read().catch(() => undefined),
    );
  }
  return [top, ...(await Promise.all(shown.values())).slice(1).filter((form) => form !== undefined)];
}

/** Gives each part of a card to one frame: that with the number, another of its origin, or the merchant's. */
export function planCard(forms: [Form, ...Form[]]): Form[] {
  const having = (part: Part) => forms.find(({ parts }) => parts.includes(part));
  const main = having("number") ?? having("cvv");
  if (!main)
    throw new ToolError("ELEMENT_NOT_FOUND", "The page shows no card fields.", {
      next: "Open the payment form, then call again.",
    });
  const trusted = [main.origin, forms[0].origin].flatMap((one) =>
    forms.filter(({ origin }) => origin === one),
  );
  const taken = new Set<Part>();
  return [main, ...trusted]
    .map((form) => ({ ...form, parts: form.parts.filter((part) => !taken.has(part) && taken.add(part)) }))
    .filter(({ parts }) => parts.length > 0);
}

export function cardValues({ number, holder, expiry, cvv }: Card): Values {
  const [, givenName, familyName] = /^(.*?)\s*(\S*)$/s.exec(holder) ?? [];
  return { number, holder, givenName, familyName, expiry, ...expiryOf(expiry), cvv, brand: brandOf(number) };
}

/** Returns the parts that took their value. A frame is sent only the values that it has fields for. */
export async function fill(
  page: TabHandle,
  filledSecrets: FilledSecretStore,
  kind: Entry["kind"],
  forms: Form[],
  values: Values,
): Promise<Part[]> {
  const filled: Part[] = [];
  page.receivedSecret = true;
  for (const { frameId, origin, parts } of forms) {
    const own: Values = Object.fromEntries(parts.map((part) => [part, values[part]]));
    const secrets = [own.password, own.number, own.cvv].flatMap((secret) => secret || []);
    await filledSecrets.add(secrets);
    filled.push(...(await page.mutate(frameId, "fillVaultFields", kind, origin, own, secrets)));
  }
  return filled;
}
