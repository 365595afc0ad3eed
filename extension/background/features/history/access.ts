// Decides who may read a session. It is all or nothing, since its task and result draw on every site in it.

import { isListed, mentionsSite } from "../../../shared/sites";
import type { SitePolicy } from "../../dispatch/site-policy";
import { MAX_ORIGINS, type Session } from "./session";

/** A session whose list of origins is full may have been on any other site too. */
const hasTooManyOrigins = ({ origins, context }: Session): boolean =>
  Math.max(origins.length, context?.origins.length ?? 0) >= MAX_ORIGINS;

/** Whether a session was on one of `sites`, or names one anywhere. */
export function sessionInvolves(session: Session, sites: readonly string[]): boolean {
  if (sites.length === 0) return false;
  // JSON's escapes for white space would run into the next word.
  const text = JSON.stringify(session).replace(/\\[nrt]/g, " ");
  const wasOnOne = session.origins.some((origin) => isListed(origin, sites));
  return hasTooManyOrigins(session) || wasOnOne || mentionsSite(text, sites);
}

/** Whether a caller may read a session. One that is limited to some sites reads only what stayed on them. */
export function canRead(policy: SitePolicy, session: Session): boolean {
  if (sessionInvolves(session, policy.neverShare)) return false;
  if (!policy.isLimited) return true;
  if (session.origins.length === 0 || hasTooManyOrigins(session)) return false;
  return [...session.origins, ...(session.context?.origins ?? [])].every((origin) => policy.allows(origin));
}
