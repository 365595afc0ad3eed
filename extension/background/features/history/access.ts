// Who may learn of a session. It is all or nothing, since its task and result draw on every site in it.
import { isListed } from "../../../shared/sites";
import { isRemote, type SitePolicy } from "../../dispatch/site-policy";
import type { Caller } from "../../dispatch/tool";
import { MAX_ORIGINS, type Session } from "./session";

type Sited = Omit<Session, "steps">;

const isListFull = ({ origins }: Sited): boolean => origins.length >= MAX_ORIGINS;

/** Whether it was on one of `sites`, or names one anywhere. */
export function touches(session: Sited, sites: readonly string[]): boolean {
  if (sites.length === 0) return false;
  const text = JSON.stringify(session)
    .toLowerCase()
    .replace(/\\[nrt]|%[\da-f]{2}/g, " ");
  const isNamed = (site: string) =>
    text
      .split(site)
      .slice(0, -1)
      .some((before) => !/[a-z\d]/.test(before.slice(-1)));
  return (
    isListFull(session) || session.origins.some((origin) => isListed(origin, sites)) || sites.some(isNamed)
  );
}

export function isOpenTo(
  caller: Caller,
  gate: SitePolicy,
  neverShare: readonly string[],
  session: Session,
): boolean {
  if (isRemote(caller) && touches(session, neverShare)) return false;
  if (!caller.sites?.length) return true;
  return (
    session.origins.length > 0 && !isListFull(session) && session.origins.every((one) => gate.allows(one))
  );
}
