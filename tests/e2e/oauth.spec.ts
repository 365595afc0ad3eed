// The official SDK's OAuth client connects to /mcp with the owner's consent, across two nodes.
import { type OAuthClientProvider, UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Agent, test as base, expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { Cluster } from "./harness/cluster";

const test = base.extend<{ cluster: Cluster }>({
  cluster: async ({ browserName: _ }, use) => {
    const cluster = new Cluster();
    await cluster
      .start()
      .then(use)
      .finally(() => cluster.close());
  },
});

/** A client that keeps what the SDK gives it, and sends each request to the next node. */
function oauthClient({ nodes }: Cluster, url: string, metadata: OAuthClientProvider["clientMetadata"]) {
  const saved = { client: undefined, tokens: undefined, verifier: "", authorizationUrl: "" };
  const authProvider: OAuthClientProvider = {
    redirectUrl: metadata.redirect_uris[0],
    clientMetadata: metadata,
    state: () => "state & more",
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void Object.assign(saved, { client }),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void Object.assign(saved, { tokens }),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(saved, { verifier }),
    redirectToAuthorization: ({ href }) => void Object.assign(saved, { authorizationUrl: href }),
    invalidateCredentials: () => void Object.assign(saved, { tokens: undefined }),
  };
  let count = 0;
  const balanced = (to: string | URL, init?: RequestInit) =>
    fetch(String(to).replace(nodes[0].url, nodes[count++ % nodes.length].url), init);
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider, fetch: balanced });
  return { saved, transport, connect: () => new Agent().connect(transport()) };
}

test("a client is denied, then allowed for some sites, refreshes, has its sites changed, and is revoked", async ({
  cluster,
  newOwner,
  page,
  site,
}) => {
  test.slow();
  // The page is on the first node, and the extension on the second.
  const owner = await newOwner({ serverUrl: cluster.nodes[1].url });
  const options = await owner.options("agents");
  const getCode = async () => {
    await options.getByRole("button", { name: "Connect a client" }).click();
    return options.getByTestId("consent-code").innerText();
  };
  const enter = async (code: string) => {
    await page.getByLabel("Code from the extension").fill(code);
    await page.getByRole("button", { name: "Continue" }).dblclick();
  };
  const callback = site.page("/callback", "<title>Back</title>");
  const answer = async () => {
    await page.waitForURL(`${callback}?*`);
    return Object.fromEntries(new URL(page.url()).searchParams);
  };
  const request = options.getByRole("form", { name: "A client asks to use this browser" });
  const common = { state: "state & more", iss: cluster.nodes[0].url };

  const code = await getCode();
  const url = await options.getByLabel("Add this URL").inputValue();
  await expectAccessible(options);
  const stranger = oauthClient(cluster, url, {
    redirect_uris: [callback],
    token_endpoint_auth_method: "none",
  });
  await expect(stranger.connect()).rejects.toThrow(UnauthorizedError);
  await page.goto(stranger.saved.authorizationUrl);
  await enter("BBBB-BBBB");
  await expect(page.getByText("That code is not right")).toBeVisible();
  await enter(code.toLowerCase());
  await request.getByRole("button", { name: "Deny" }).click();
  expect(await answer()).toMatchObject({ ...common, error: "access_denied" });
  await expect(options.getByRole("button", { name: "Connect a client" })).toBeFocused();

  const client = oauthClient(cluster, `${url}?profile=full`, {
    client_name: "<i>Chat</i>",
    redirect_uris: [callback],
    token_endpoint_auth_method: "client_secret_post",
  });
  await expect(client.connect()).rejects.toThrow(UnauthorizedError);
  await page.goto(client.saved.authorizationUrl);
  await expectAccessible(page);
  await enter(await getCode());
  await expect(page.getByText("Waiting for your answer")).toBeVisible();
  await Promise.all([page.reload(), options.reload()]);
  await expect(request).toContainText(new RegExp(`${new URL(callback).host}.*<i>Chat</i> not verified`));
  await request.getByLabel("Only these sites").fill("not a site");
  await request.getByRole("button", { name: "Allow" }).click();
  await expect(request.getByRole("alert")).toContainText("Line 1");
  await request.getByLabel("Only these sites").fill("shop.test");
  await request.getByLabel("Access lifetime").selectOption({ label: "For 7 days" });
  await expectAccessible(options);
  await request.getByRole("button", { name: "Allow" }).dblclick();
  const allowed = await answer();
  expect(allowed).toMatchObject(common);
  await client.transport().finishAuth(allowed.code);

  const agent = await client.connect();
  const [shop, mail] = ["shop.test", "mail.test"].map((host) => site.page(`/${host}`, `<p>At ${host}`, host));
  expect(await agent.fail("open_tab", { url: mail })).toContain("SITE_NOT_ALLOWED");
  await agent.call("open_tab", { url: shop });
  const list = options.getByRole("list", { name: "Agent access" });
  await expect(list).toContainText(/<i>Chat<\/i> \(127\.0\.0\.1:\d+\)Only shop\.test.*in 7 days/);

  const { refresh_token } = client.saved.tokens;
  client.saved.tokens.access_token = "expired";
  expect(JSON.stringify(await agent.call("read_page"))).toContain("At shop.test");
  expect(client.saved.tokens.refresh_token).not.toBe(refresh_token);

  await options.bringToFront();
  await list.getByRole("button", { name: "Edit" }).click();
  await list.getByLabel("Only these sites").fill("mail.test");
  await list.getByLabel("Name", { exact: true }).fill("Mailer");
  await expectAccessible(options);
  await list.getByRole("button", { name: "Save changes" }).click();
  await expect(list).toContainText("MailerOnly mail.test");
  await expect(options.getByRole("button", { name: "Release Mailer" })).toBeVisible();
  expect(await agent.fail("read_page")).toContain("SITE_NOT_ALLOWED");
  expect(await agent.fail("refresh")).toMatch(/SITE_NOT_ALLOWED.*"mayHaveExecuted":false/s);
  await agent.call("navigate", { url: mail });

  await list.getByRole("button", { name: "Revoke Mailer" }).click();
  await expect(list).toBeHidden();
  await expect(agent.call("list_tabs")).rejects.toThrow(UnauthorizedError);
  expect(client.saved.tokens).toBeUndefined();
  await agent.close();
});
