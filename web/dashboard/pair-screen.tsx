// The dashboard before there is a browser to watch, or while adding one.

import type { ComponentChildren, JSX } from "preact";
import { sitePath } from "../i18n/language";
import { rich, t } from "../i18n/messages";
import { isHomeScreenApp } from "./push/subscriptions";

interface Props {
  /** Returns to the browser being watched, if there is one. */
  back?: { name: string; onClick(): void };
  tools: ComponentChildren;
  /** What the extension's copy says in place of the links to the site. */
  bundledHint?: ComponentChildren;
  children: ComponentChildren;
}

export function PairScreen({ back, tools, bundledHint, children }: Props): JSX.Element {
  return (
    <div class="pair-screen">
      <header>
        <a class="brand" href={bundledHint ? undefined : sitePath("/")}>
          <img src="/assets/logo.svg" alt="" width="28" height="28" />
          FSB
        </a>
        {tools}
        {back && (
          <button type="button" class="button" onClick={back.onClick}>
            <span class="clip">{t("back-to-browser", { name: back.name })}</span>
          </button>
        )}
      </header>
      <main>
        <div class="card framed">
          <h1>{t("watch-a-browser")}</h1>
          <p class="muted">{rich("pair-instructions", { label: <b>{t("pair-a-dashboard")}</b> })}</p>
          {isHomeScreenApp() && <p class="notice">{t("pair-home-screen-app")}</p>}
          {children}
        </div>
        <p class="hint">
          {bundledHint ??
            rich("no-extension-yet", {
              setUp: <a href={sitePath("/#set-up")}>{t("set-it-up")}</a>,
              demo: <a href={sitePath("/try")}>{t("try-the-demo")}</a>,
            })}
        </p>
      </main>
    </div>
  );
}
