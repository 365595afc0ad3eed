// The dashboard before there is a browser to watch, or while adding one.
import type { ComponentChildren, JSX } from "preact";
import { isHomeScreenApp } from "./push/subscriptions";

interface Props {
  /** Returns to the browser being watched, if there is one. */
  back?: { name: string; onClick(): void };
  tools: ComponentChildren;
  children: ComponentChildren;
}

export function PairScreen({ back, tools, children }: Props): JSX.Element {
  return (
    <div class="pair-screen">
      <header>
        <a class="brand" href="/">
          <img src="/assets/logo.svg" alt="" width="28" height="28" />
          FSB
        </a>
        {tools}
        {back && (
          <button type="button" class="button" onClick={back.onClick}>
            <span class="clip">Back to {back.name}</span>
          </button>
        )}
      </header>
      <main>
        <div class="card framed">
          <h1>Watch a browser</h1>
          <p class="muted">
            In the browser that you want to watch, open the FSB extension and choose <b>Pair a dashboard</b>.
          </p>
          {isHomeScreenApp() && (
            <p class="notice">
              Type the code here, even if Safari is already paired. Scanning the QR code would pair Safari,
              not this app.
            </p>
          )}
          {children}
        </div>
        <p class="hint">
          No extension yet? <a href="/#set-up">Set it up</a>, or <a href="/try">try the demo</a>.
        </p>
      </main>
    </div>
  );
}
