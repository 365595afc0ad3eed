// Tells public hosts from those that only this machine or its network can reach.
import ipaddr from "ipaddr.js";

/** A name without a dot, or under a suffix that local networks use. */
const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|arpa)$/;

/**
 * Whether the URL's host is a local name or an address outside the public IPv4 ranges. No name is resolved.
 * Every IPv6 address counts as private, because devices on a home network have global ones too.
 */
export function isPrivateHost(url: URL): boolean {
  // The URL parser has already normalised octal, hex and short addresses.
  const host = url.hostname.replace(/\.+$/, "");
  if (host.startsWith("[")) return true;
  return ipaddr.IPv4.isValid(host) ? ipaddr.IPv4.parse(host).range() !== "unicast" : PRIVATE_NAME.test(host);
}
