// Tells public hosts from those that only this machine or its network can reach.

const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|arpa)$/;
const PRIVATE_IPV4 =
  /^(0|10|127|169\.254|172\.(1[6-9]|2\d|3[01])|192\.168|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])|198\.1[89])\.[\d.]+$/;

/** The URL parser has already normalised octal, hex and short addresses. IPv6 literals count as private. */
export function isPrivateHost(url: URL): boolean {
  const host = url.hostname.replace(/\.+$/, "");
  return PRIVATE_NAME.test(host) || PRIVATE_IPV4.test(host);
}
