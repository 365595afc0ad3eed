// Who may learn of a session. It is all or nothing, since its task and result draw on every site in it.
import { isListed } from "../sites";
import { type Gate, isDistant } from "../tools/gate";
import type { Caller } from "../tools/tool";
import { MAX_ORIGINS, type Session } from "./session";

const isListFull = ({ origins }: Session): boolean => origins.length >= MAX_ORIGINS;

/** Whether it was on one of `sites`, or names one anywhere. */
export function touches(session: Session, sites: readonly string[]): boolean {
  if (sites.length === 0) return false;
  const text = JSON.stringify(session).toLowerCase();
  return (
    isListFull(session) ||
    session.origins.some((origin) => isListed(origin, sites)) ||
    sites.some((site) => text.includes(site))
  );
}

export function isOpenTo(
  caller: Caller,
  gate: Gate,
  neverShare: readonly string[],
  session: Session,
): boolean {
  if (isDistant(caller) && touches(session, neverShare)) return false;
  if (!caller.sites?.length) return true;
  return (
    session.origins.length > 0 && !isListFull(session) && session.origins.every((one) => gate.allows(one))
  );
}
