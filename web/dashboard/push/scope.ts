// Names a service worker scope for each paired browser.
//
// A registration has one subscription, for one sender's key. With a scope each, no browser can push in
// another's name. The scopes lie under the script's own folder, so they need no header to allow them.

const PREFIX = "/assets/push/";

export const scopeOf = (browserId: string): string => `${PREFIX}${encodeURIComponent(browserId)}/`;

/** Returns the browser that a registration's scope is for, or undefined if it is not one of these. */
export function browserOfScope(scope: string): string | undefined {
  const { pathname } = new URL(scope);
  return pathname.startsWith(PREFIX) ? decodeURIComponent(pathname.slice(PREFIX.length, -1)) : undefined;
}
