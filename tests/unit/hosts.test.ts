import { expect, test } from "vitest";
import { isPrivateHost } from "../../web/mirror/hosts";

const PRIVATE = {
  "a local name": ["localhost", "LOCALHOST.", "app.localhost", "nas", "nas.local", "a.internal."],
  loopback: ["127.0.0.1", "0x7f.1", "2130706433", "0177.0.0.1", "[::1]"],
  unspecified: ["0.0.0.0", "0.1.2.3", "[::]"],
  "a private range": ["10.1.2.3", "172.16.0.0", "172.31.0.1", "172.31.255.255", "192.168.0.1"],
  "carrier-grade NAT": ["100.64.0.0", "100.127.255.255"],
  "link-local": ["169.254.0.1", "169.254.255.255", "[fe80::1]"],
  "unique-local": ["[fc00::1]", "[fd12:3456::1]"],
  "IPv4-mapped": ["[::ffff:127.0.0.1]", "[::ffff:10.1.2.3]"],
  "global IPv6": ["[2a00::1]"],
  reserved: ["198.18.0.1", "198.19.255.255", "192.0.0.1", "240.0.0.1"],
  "multicast or broadcast": ["224.0.0.1", "255.255.255.255"],
};
const PUBLIC = {
  "an ordinary name": ["example.com", "10.example.com", "local.example", "localhost.example.com"],
  "next to a private range": ["9.255.255.255", "11.0.0.0", "172.15.255.255", "172.32.0.1", "192.169.0.0"],
  "next to carrier-grade NAT": ["100.63.255.255", "100.128.0.0"],
  "next to link-local": ["169.253.255.255", "169.255.0.0"],
};

const cases = (groups) => Object.entries(groups).flatMap(([why, hosts]) => hosts.map((host) => [host, why]));

test.each(cases(PRIVATE))("%s is private: %s", (host) =>
  expect(isPrivateHost(new URL(`https://${host}`))).toBe(true),
);

test.each(cases(PUBLIC))("%s is public: %s", (host) =>
  expect(isPrivateHost(new URL(`https://${host}`))).toBe(false),
);
