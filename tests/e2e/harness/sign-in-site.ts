// A site at which an agent needs a person: it wants the password hunter2, then the code 493817.

export const STYLE = `<style>body{font:16px system-ui;display:grid;place-items:center;min-height:90vh}
  form{display:grid;gap:12px;width:300px} input,button{font:inherit;padding:10px}
  #boxes{display:flex;gap:8px} #boxes input{width:18px;text-align:center}</style>`;

/** A site that asks for a password, then for a code in six boxes. */
export function signInSite(site) {
  site.route("/account", (request, response) => {
    const code = new URL(request.url, site.url()).searchParams.getAll("digit").join("");
    response
      .setHeader("Content-Type", "text/html")
      .end(`<h1>${code === "493817" ? "Welcome" : "Wrong code"}</h1>`);
  });
  const codePage = `<!doctype html>${STYLE}<form action=/account><h1>Enter your code</h1>
    <div id=boxes>${"<input name=digit maxlength=1 inputmode=numeric>".repeat(6)}</div></form>
    <script>boxes.oninput = ({ target }) =>
      target.nextElementSibling ? target.nextElementSibling.focus() : target.form.submit()</script>`;
  site.route("/code", async (request, response) => {
    const isRight = Buffer.concat(await request.toArray()).toString() === "password=hunter2";
    response.setHeader("Content-Type", "text/html").end(isRight ? codePage : "<h1>Wrong password</h1>");
  });
  const form = `<form method=post action=/code><h1>Sign in</h1>
    <label for=password>Password</label><input id=password name=password type=password><button>Next</button></form>`;
  return site.page("/", STYLE + form, "shop.test");
}
