// Secrets for the vault's tests, and ways to store them, approve their use and look for them.

export const PASSPHRASE = "four unrelated plain words";
export const PASSWORD = "Kq7zephyr &<é>+ 9Walnut";
export const EXPIRY = `03/${new Date().getFullYear() + 2}`;
export const CARD = {
  kind: "card",
  number: "5555 3412 4444 1115",
  holder: "Ada King",
  expiry: EXPIRY,
  cvv: "737",
};
/** Either end of the password in any spelling, or the card's first digits. */
export const LEAK = /Kq7z|Walnut|5555\W*3412|"3412\\?"/i;

/** Sets the vault up with these entries. */
export async function setUpVault(owner, ...entries) {
  await owner.service("vault", "setUp", PASSPHRASE);
  for (const entry of entries) await owner.service("vault", "save", entry);
}
export const loginAt = (site, username = "ada") => ({ kind: "login", site, username, password: PASSWORD });
export const tabAt = (owner, url) => owner.context.pages().find((page) => page.url() === url);

/** Answers the request that `start` causes, once `meanwhile` is done. Gives its text and the call's reply. */
export async function decide(owner, start, choice, meanwhile = () => {}) {
  const opened = owner.context.waitForEvent("page");
  const reply = start();
  const window = await opened;
  const question = await window.getByRole("form").innerText();
  await meanwhile();
  await Promise.all([
    window.waitForEvent("close"),
    window.getByRole("button", { name: choice }).dispatchEvent("click"),
  ]);
  return { question, replyText: (await reply).content[0].text };
}

/** Everything in the extension's storage and databases. */
export const storedBy = (panel) =>
  panel.evaluate(async () => {
    const result = (request) =>
      new Promise((done) => request.addEventListener("success", () => done(request.result)));
    const all = [await chrome.storage.local.get(), await chrome.storage.session.get()];
    for (const { name } of await indexedDB.databases()) {
      const database = await result(indexedDB.open(name));
      for (const store of database.objectStoreNames)
        for (const part of ["getAll", "getAllKeys"])
          all.push(await result(database.transaction(store).objectStore(store)[part]()));
      database.close();
    }
    return JSON.stringify(all);
  });
