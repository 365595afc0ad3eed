// Connects an OAuth client: shows the URL and the code, then the client's request, to allow or deny.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ConsentCode, ConsentRequest } from "../../../../web/api/oauth";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { formatCountdown, useCountdown } from "../../../../web/ui/countdown";
import { useAction } from "../../../../web/ui/use-async";
import { errorMessage } from "../../../../web/util/errors";
import type { ConsentState } from "../../../background/mcp/oauth-consent";
import { rich, t } from "../../../i18n/messages";
import { MAX_NAME_LENGTH } from "../../../shared/settings";
import { Copyable, CopyButton } from "../../components/copy";
import { submitHandler } from "../../components/form";
import { Success } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { AccessFields, NEW_ACCESS, PrivateUrlNotice, splitSites } from "./access-fields";

const POLL_MS = 1000;

type State = ConsentState | { step: "loading" | "denied" } | { step: "allowed"; grantId: string };
type Terms = Parameters<typeof worker.consent.allow>[1];

/** Gives a step the focus when it appears, since the button that had it has been removed. */
function useInitialFocus<T extends HTMLElement>() {
  const element = useRef<T>(null);
  useLayoutEffect(() => element.current?.focus(), []);
  return element;
}

type CodeStepProps = { code: ConsentCode; busy: boolean; onCancel(): void };

function CodeStep({ code: { code, url, expiresAt }, busy, onCancel }: CodeStepProps): JSX.Element {
  const timeLeft = useCountdown(expiresAt);
  const section = useInitialFocus<HTMLElement>();
  return (
    <section class="stack consent" aria-label={t("connect-a-client")} tabIndex={-1} ref={section}>
      <Copyable label={t("consent-url-step")} text={url} />
      <PrivateUrlNotice url={url} />
      <div class="field">
        <span>{t("consent-code-step", { host: new URL(url).host })}</span>
        <div class="buttons consent-code">
          <p class="pairing-code" data-testid="consent-code">
            {code}
          </p>
          <CopyButton text={code} label={t("copy-code")} />
        </div>
        <p class="hint">
          {rich("consent-code-hint", { time: <span role="timer">{formatCountdown(timeLeft)}</span> })}
        </p>
      </div>
      <div class="buttons">
        <span class="badge">{t("consent-waiting")}</span>
        <Button label={t("cancel")} variant="quiet" disabled={busy} onClick={onCancel} />
      </div>
    </section>
  );
}

/** Suggests a name that no other access has. It keeps the host, since the owner later sees it without the warning. */
function suggestName({ clientName, redirectHost }: ConsentRequest, takenNames: string[]): string {
  for (let count = 1; ; count++) {
    const suffix = count > 1 ? ` ${count}` : "";
    const full = `${clientName}${suffix} (${redirectHost})`;
    const name =
      clientName && full.length <= MAX_NAME_LENGTH ? full : (redirectHost + suffix).slice(-MAX_NAME_LENGTH);
    if (!takenNames.includes(name)) return name;
  }
}

interface RequestStepProps {
  request: ConsentRequest;
  takenNames: string[];
  busy: boolean;
  error: string | undefined;
  onAllow(terms: Terms): void;
  onDeny(): void;
}

function RequestStep({ request, takenNames, busy, error, onAllow, onDeny }: RequestStepProps): JSX.Element {
  const { clientName, redirectHost, isLocal } = request;
  const [draft, setDraft] = useState({ ...NEW_ACCESS, name: suggestName(request, takenNames) });
  const form = useInitialFocus<HTMLFormElement>();
  return (
    <form
      class="stack consent"
      aria-label={t("consent-title")}
      tabIndex={-1}
      ref={form}
      onSubmit={submitHandler(() => onAllow({ ...draft, sites: splitSites(draft.sites) }))}
    >
      <h3>{t("consent-title")}</h3>
      <dl class="client-facts">
        <div>
          <dt>{t("consent-host")}</dt>
          <dd>
            <b>{redirectHost}</b> {isLocal && <span class="hint">{t("consent-local")}</span>}
          </dd>
        </div>
        {clientName && (
          <div>
            <dt>{t("consent-client")}</dt>
            <dd>
              <bdi>{clientName}</bdi> <span class="hint">{t("consent-unchecked")}</span>
            </dd>
          </div>
        )}
      </dl>
      <p class="notice warn">{t("consent-warning")}</p>
      <AccessFields
        draft={draft}
        onEdit={(field, value) => setDraft((now) => ({ ...now, [field]: value }))}
      />
      <Failure error={error} />
      <div class="buttons">
        <Button label={t("allow")} type="submit" variant="primary" disabled={busy} />
        <Button label={t("deny-client")} disabled={busy} onClick={onDeny} />
      </div>
    </form>
  );
}

/** Follows the worker's state while a code or a request is open, except while `isPaused`. */
function useConsentState(isPaused: boolean) {
  const [state, setState] = useState<State>({ step: "loading" });
  const [error, setError] = useState<string>();
  const isOpen = state.step === "code" || state.step === "request";
  useEffect(() => {
    if (isPaused || !(isOpen || state.step === "loading")) return;
    let isCurrent = true;
    const load = async () => {
      const [next, failure] = await worker.consent.state().then(
        (value) => [value, undefined] as const,
        // A copy of the state, so that this effect runs again.
        (cause: unknown) =>
          [isOpen ? { ...state } : ({ step: "idle" } as const), errorMessage(cause)] as const,
      );
      if (!isCurrent) return;
      setState(next);
      setError(failure);
    };
    const timer = setTimeout(load, isOpen ? POLL_MS : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [state, isPaused]);
  return { state, setState, error: isOpen ? error : undefined };
}

interface ConnectClientProps {
  /** The grants that no client has used yet. */
  unusedIds: string[];
  /** The names of all agent grants. */
  takenNames: string[];
  /** Shown while no code or request is open. */
  children: ComponentChildren;
}

export function ConnectClient({ unusedIds, takenNames, children }: ConnectClientProps): JSX.Element {
  const { act, busy, error } = useAction();
  const { state, setState, error: pollError } = useConsentState(busy);
  const startButton = useRef<HTMLButtonElement>(null);
  const wasOpen = useRef(false);
  const isOpen = state.step === "code" || state.step === "request";
  useLayoutEffect(() => {
    // The button takes no focus while it is disabled.
    if (busy) return;
    if (wasOpen.current && !isOpen) startButton.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen, busy]);
  const finish = (next: State, task: () => Promise<void>) => act(() => task().then(() => setState(next)));

  if (state.step === "request") {
    const { id } = state.request;
    return (
      <RequestStep
        key={id}
        request={state.request}
        takenNames={takenNames}
        busy={busy}
        error={error ?? pollError}
        onAllow={(terms) => finish({ step: "allowed", grantId: id }, () => worker.consent.allow(id, terms))}
        onDeny={() => finish({ step: "denied" }, () => worker.consent.deny(id))}
      />
    );
  }
  if (state.step === "code")
    return (
      <>
        <CodeStep
          code={state.code}
          busy={busy}
          onCancel={() => finish({ step: "idle" }, () => worker.consent.cancel())}
        />
        <Failure error={error ?? pollError} />
      </>
    );
  return (
    <>
      {state.step === "allowed" && unusedIds.includes(state.grantId) && (
        <Success>{t("consent-allowed")}</Success>
      )}
      {(state.step === "denied" || state.step === "expired") && (
        <p class="notice" role="status">
          {state.step === "denied" ? t("consent-denied") : t("consent-expired")}
        </p>
      )}
      <div class="buttons connect-client">
        <Button
          label={t("connect-a-client")}
          variant="primary"
          ref={startButton}
          disabled={busy}
          onClick={() => act(async () => setState(await worker.consent.start()))}
        />
        <span class="hint">{t("connect-a-client-hint")}</span>
      </div>
      <Failure error={error} />
      {children}
    </>
  );
}
