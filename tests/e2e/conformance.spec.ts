// The black-box checker, against a server with its default limits.
import { execFile } from "node:child_process";
import { expect, test } from "./harness";

test("the server passes the conformance checks", async ({ newServer }) => {
  const server = await newServer({ FSB_RATE_LIMITS: "on" });
  const args = ["tests/conformance/run.mjs", server.url];
  const report = await new Promise((done) => execFile("node", args, (_, out, errors) => done(out + errors)));
  expect(report).toMatch(/^[1-9]\d* passed, 0 failed\n$/);
});
