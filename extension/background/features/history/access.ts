// Who may learn of a session. It is all or nothing, since its task and result draw on every site in it.

import type { Caller } from "../../../shared/caller";
import { isListed, mentionsSite } from "../../../shared/sites";
import type { SitePolicy } from "../../dispatch/site-policy";
import { MAX_ORIGINS, type Session } from "./session";

type Sited = Omit<Session, "steps">;

const isListFull = ({ origins }: Sited): boolean => origins.length >= MAX_ORIGINS;

/** Whether it was on one of `sites`, or names one anywhere. */
export function touches(session: Sited, sites: readonly string[]): boolean {
  if (sites.length === 0) return false;
  // JSON's escapes for white space would run into the next word.
  const text = JSON.stringify(session).replace(/\\[nrt]/g, " ");
  return (
    isListFull(session) ||
    session.origins.some((origin) => isListed(origin, sites)) ||
    mentionsSite(text, sites)
  );
}

export function isOpenTo(caller: Caller, policy: SitePolicy, session: Session): boolean {
  if (touches(session, policy.neverShare)) return false;
  if (!caller.sites?.length) return true;
  return (
    session.origins.length > 0 && !isListFull(session) && session.origins.every((one) => policy.allows(one))
  );
}
