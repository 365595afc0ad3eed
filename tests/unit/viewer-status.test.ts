// The status that a viewer derives from its link, its source and its mirror.
import { expect, test } from "vitest";
import { NO_ENCRYPTION } from "../../web/relay/viewer/channel";
import { viewerStatus } from "../../web/relay/viewer/status";

const source = { status: "live", url: "https://a.example/", title: "A", control: { holder: null } };
const live = {
  link: "open",
  welcome: { peer: 1, scope: "control" },
  isSourceOnline: true,
  source,
  isSynced: true,
  pictures: { mode: "dom" },
  encryption: NO_ENCRYPTION,
  ageMs: 3000,
  hasContent: true,
  tabs: { type: "tabs", tabs: [], mode: "follow" },
};

test.each([
  [{}, "live", null],
  [{ link: "connecting", welcome: null, hasContent: false }, "connecting", null],
  [{ link: "connecting" }, "stale", "reconnecting"],
  [{ isSourceOnline: undefined }, "stale", "reconnecting"],
  [{ isSourceOnline: false }, "offline", null],
  [{ isSynced: false }, "stale", "syncing"],
  [{ source: { ...source, status: "loading" }, hasContent: false }, "connecting", "loading"],
  [{ source: { ...source, status: "private" }, hasContent: false }, "stale", "private"],
  [{ ageMs: undefined }, "stale", "syncing"],
  [{ ageMs: 3001 }, "stale", "behind"],
  [{ link: "expired" }, "revoked", "expired"],
  [{ link: "revoked" }, "revoked", null],
])("with %j the state is %s, because of %s", (change, state, reason) => {
  expect(viewerStatus({ ...live, ...change })).toMatchObject({ state, reason });
});

test.each([
  ["unverified", false],
  ["not-encrypted", false],
  ["not-invited", false],
  ["wrong-key", false],
  ["no-key", false],
  ["tampered", true],
  ["no-session", true],
])("with the problem %s, whether the last page and its name are kept is %s", (problem, isKept) => {
  expect(viewerStatus({ ...live, encryption: { ...NO_ENCRYPTION, problem } })).toMatchObject({
    reason: problem,
    hasContent: isKept,
    title: isKept ? source.title : "",
    url: isKept ? source.url : "",
  });
});

const heldBy = (peer) => ({ source: { ...source, control: { holder: { peer, name: "Phone" } } } });

test.each([
  ["free", {}, null],
  ["mine", heldBy(1), live.tabs],
  ["taken", heldBy(2), null],
  ["unavailable", { welcome: { peer: 1, scope: "view" } }, null],
  ["unavailable", { source: { ...source, control: undefined } }, null],
])("case %#: control is %s, and only its holder gets the tabs", (control, change, tabs) => {
  expect(viewerStatus({ ...live, ...change })).toMatchObject({ control, tabs });
});
