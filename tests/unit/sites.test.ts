// The one rule for whether a text names a never-share site, and what viewers are shown under it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { questionForViewers, stepForViewers } from "../../extension/background/supervision/viewer-privacy";
import { mentionsSite, parseSite } from "../../extension/shared/sites";

test.each([
  ["x.com", "x.com"],
  ["x.com", "Open WWW.X.COM."],
  ["x.com", "https://ann@m.x.com:8443/home?a=1"],
  ["x.com", "?to=https%3A%2F%2Fx.com%2F"],
  ["x.com", "?next=%3Fto%3Dhttps%253A%252F%252Fx.com"],
  ["x.com", "ann@x.com, (x.com)"],
  ["x.com", "an x.com-style post"],
  ["x.com", "wait...x.com--then"],
  ["x.com", "打开x.com的页面"],
  ["x.com", "ｘ．ｃｏｍ"],
  ["bücher.example", "see Bücher.example"],
  ["bücher.example", "https://xn--bcher-kva.example/"],
  ["bücher.example", "?q=b%C3%BCcher.example"],
  ["пример.рф", "https://xn--e1afmkfd.xn--p1ai/"],
  ["a--b.example", "see a--b.example"],
  ["intranet", "http://intranet/pay"],
  ["10.0.0.1", "10.0.0.1:8080"],
  ["[fd00::1]", "http://[fd00::1]/"],
])("%s is named in %s", (site, text) => expect(mentionsSite(text, [parseSite(site)])).toBe(true));

test.each([
  ["x.com", "dropbox.com"],
  ["x.com", "https://www.dropbox.com/x"],
  ["x.com", "my-x.com"],
  ["x.com", "büx.com"],
  ["x.com", "x.community"],
  ["x.com", "x.com.au"],
  ["x.com", "x.com-login.example"],
  ["intranet", "intranets"],
  ["10.0.0.1", "110.0.0.1 and 10.0.0.12"],
])("%s is not named in %s", (site, text) => expect(mentionsSite(text, [parseSite(site)])).toBe(false));

test("a host is found between any two texts, and only as a whole", () => {
  const property = fc.property(
    fc.string({ unit: "binary" }),
    fc.domain(),
    fc.string(),
    (before, host, after) => {
      expect(mentionsSite(`${before} ${host} ${after}`, [host])).toBe(true);
      expect(mentionsSite(`a${host}`, [host])).toBe(false);
    },
  );
  fc.assert(property, { seed: 11, numRuns: 500 });
});

test("listing x.com hides steps and questions on x.com, and not those on dropbox.com", () => {
  const rules = {
    neverShare: ["x.com"],
    serverOrigins: [],
    extensionOrigin: "chrome-extension://a",
    files: false,
  };
  const shown = (host) => {
    const url = `https://${host}/home`;
    const step = {
      id: "1",
      agent: "A",
      tool: "click",
      state: "done",
      at: 0,
      reason: `Use ${host}`,
      url,
      result: "",
    };
    const question = { id: "1", kind: "approve", title: "Send?", detail: `On ${url}`, ownerOnly: false };
    return [
      stepForViewers(step, [step], { rules }).detail !== null,
      questionForViewers(question, rules) !== undefined,
    ];
  };
  expect(shown("dropbox.com")).toEqual([true, true]);
  expect(shown("x.com")).toEqual([false, false]);
});
