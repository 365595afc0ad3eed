// One view-only link for a group of tests. Resetting the extension and making a link take longer than a short test.
import type { test as base } from ".";

/** Call it at the top of a file or group, whose tests then use `sharedOwner` in place of `owner`. */
export function shareLink(test: typeof base): { url: string } {
  const link = { url: "" };
  test.beforeAll(async ({ server, sharedOwner }) => {
    await server.start();
    link.url = await sharedOwner.makeLink();
  });
  test.afterEach(async ({ sharedOwner: { context } }) => {
    await Promise.all(
      context
        .pages()
        .slice(1)
        .map((tab) => tab.close()),
    );
    await context.clearCookies();
  });
  test.afterAll(({ sharedOwner }) => sharedOwner.reset());
  return link;
}
