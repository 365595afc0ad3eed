// Finds the login or card fields in a tab, decides which frames get which values, and fills them.
import { ToolError } from "../../../shared/errors";
import type { FormKind, FormPart, FormValues } from "../../../shared/vault-form";
import type { Frame, TabHandle } from "../../dispatch/tab-handle";
import { brandOf, type Card, splitExpiry } from "./entries";
import type { FilledSecretStore } from "./filled-secrets";

/** The fields that one frame shows. */
export interface FrameForm {
  frameId: number;
  origin: string;
  parts: FormPart[];
}

/** Lists the fields in each frame of the tab that a person can see, the top frame first. */
export async function findForms(page: TabHandle, kind: FormKind): Promise<[FrameForm, ...FrameForm[]]> {
  const [, ...subframes] = await page.frames();
  const readForm = async (frameId: number) => ({
    frameId,
    ...(await page.ask(frameId, "findVaultFields", kind)),
  });
  const top = await readForm(0);
  page.policy.requireUrl(top.origin);
  const visibleForms = new Map([[0, Promise.resolve<FrameForm | undefined>(top)]]);
  const readIfVisible = async ({ frameId, parentFrameId, url }: Frame) => {
    if (!(await visibleForms.get(parentFrameId))) return undefined;
    if (!(await page.ask(parentFrameId, "isFrameVisible", frameId))) return undefined;
    const form = await readForm(frameId);
    // A sandboxed frame has no origin, and one that has just navigated has not passed the site policy.
    const hasCheckedOrigin = url.startsWith("about:") || form.origin === new URL(url).origin;
    return hasCheckedOrigin && form.origin !== "null" ? form : undefined;
  };
  for (const frame of subframes) {
    const form = readIfVisible(frame).catch(() => undefined);
    visibleForms.set(frame.frameId, form);
  }
  return [top, ...(await Promise.all(visibleForms.values())).slice(1).filter((form) => form !== undefined)];
}

/** Gives each part of a card to one frame: that with the number, another of its origin, or the merchant's. */
export function assignCardFields(forms: [FrameForm, ...FrameForm[]]): FrameForm[] {
  const formWith = (part: FormPart) => forms.find(({ parts }) => parts.includes(part));
  const main = formWith("number") ?? formWith("cvv");
  if (!main)
    throw new ToolError("ELEMENT_NOT_FOUND", "The page shows no card fields.", {
      next: "Open the payment form, then call again.",
    });
  const trusted = [main.origin, forms[0].origin].flatMap((one) =>
    forms.filter(({ origin }) => origin === one),
  );
  const assigned = new Set<FormPart>();
  return [main, ...trusted]
    .map((form) => ({
      ...form,
      parts: form.parts.filter((part) => !assigned.has(part) && assigned.add(part)),
    }))
    .filter(({ parts }) => parts.length > 0);
}

/** Returns the value for every field that a card form may have. */
export function cardValues({ number, holder, expiry, cvv }: Card): FormValues {
  const [, givenName, familyName] = /^(.*?)\s*(\S*)$/s.exec(holder) ?? [];
  const brand = brandOf(number);
  return { number, holder, givenName, familyName, expiry, ...splitExpiry(expiry), cvv, brand };
}

/** Fills the forms, and returns the parts that took their value. A frame gets only the values it asks for. */
export async function fillForms(
  page: TabHandle,
  filledSecrets: FilledSecretStore,
  kind: FormKind,
  forms: FrameForm[],
  values: FormValues,
): Promise<FormPart[]> {
  const filled: FormPart[] = [];
  page.receivedSecret = true;
  for (const { frameId, origin, parts } of forms) {
    const frameValues: FormValues = Object.fromEntries(parts.map((part) => [part, values[part]]));
    const { password, number, cvv } = frameValues;
    const secrets = [password, number, cvv].flatMap((secret) => secret || []);
    await filledSecrets.add(secrets);
    filled.push(...(await page.mutate(frameId, "fillVaultFields", kind, origin, frameValues, secrets)));
  }
  return filled;
}
