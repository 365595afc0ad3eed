// The dashboard that the extension opens from its own bundle.
import { expect, expectState, mirror, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { clickOn, takeControl } from "./harness/control";

test("the extension's own dashboard pairs, controls and opens a link, with no file from the server", async ({
  owner,
  newOwner,
  server,
  site,
}) => {
  const viewer = await newOwner();
  const [code, link] = [await owner.pair(), await owner.makeLink()];
  const tab = await owner.open(site.page("/", `<button onclick="textContent = 'Pressed'">Press</button>`));
  const popup = await viewer.popup();
  const opened = viewer.context.waitForEvent("page");
  await popup.getByRole("link", { name: "Watch another browser" }).click();
  const page = await opened;
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.reload();
  const enter = async (text: string) => {
    await page.getByLabel("Pairing code").fill(text);
    await page.keyboard.press("Enter");
    await expectState(page, "live");
  };
  await expect(page.getByText(server.url)).toBeVisible();
  await expectAccessible(page);

  await enter(link);
  await expect(mirror(page).getByRole("button")).toHaveText("Press");
  await page.goBack();
  await enter(code);
  await takeControl(page);
  await clickOn(mirror(page).getByRole("button"));
  await expect(tab.getByRole("button")).toHaveText("Pressed");
  await expect(page.getByRole("button", { name: "Notifications" })).toBeHidden();

  const fetched = requests.filter((url) => url.startsWith("http"));
  expect(fetched).toContain(`${server.url}/api/pair/exchange`);
  expect(fetched.filter((url) => !url.startsWith(`${server.url}/api/`))).toEqual([]);
  const reach = (url: string) =>
    fetch(url).then(
      () => "reached",
      () => "refused",
    );
  expect(await page.evaluate(reach, tab.url())).toBe("refused");
  const { target } = await page.evaluate(
    () => new Promise((resolve) => chrome.runtime.connect({ name: "status" }).onMessage.addListener(resolve)),
  );
  expect(target?.url ?? "").toBe("");
});
