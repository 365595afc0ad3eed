// The field that turns a pairing code, or a pairing link, into a grant.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { isLinkSecret } from "../relay/encryption/keys";
import { Failure } from "../ui/components";
import { type PairingInput, typedPairing } from "./link-tokens";
import { type PairFailure, pairFailure } from "./pair-failure";

/** Leaves room for a whole link to be pasted. */
const MAX_TYPED_LENGTH = 2048;

interface Props {
  /** A link that the page was opened with. It is tried at once. */
  link?: PairingInput;
  pair(input: PairingInput): Promise<void>;
  /** Opens a pasted link that is not a pairing's. Returns false for any other text. */
  openLink?(text: string): boolean;
}

export function PairForm({ link, pair, openLink }: Props): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<PairFailure>();
  const [holdsLink, setHoldsLink] = useState(false);
  // A code works once, and a second Enter can come before the next render.
  const isPending = useRef(false);

  async function submit(event?: Event): Promise<void> {
    event?.preventDefault();
    if (isPending.current) return;
    const typed = field.current?.value.trim() ?? "";
    if (openLink?.(typed)) return;
    const input = typed ? typedPairing(typed) : link;
    if (!input) {
      setFailure({ message: typed ? t("link-not-for-pairing") : t("code-missing"), retry: false });
      return;
    }
    // The token works once, so it is not spent on a key that cannot be right.
    if (input.key !== undefined && !isLinkSecret(input.key)) {
      setFailure({ message: t("link-damaged"), retry: false });
      return;
    }
    isPending.current = true;
    setBusy(true);
    setFailure(undefined);
    await pair(input).catch((error: unknown) => {
      setFailure(pairFailure(error, input.isLink ? "link" : "code"));
      field.current?.focus();
    });
    isPending.current = false;
    setBusy(false);
  }

  useLayoutEffect(() => {
    if (!link) field.current?.focus();
  }, [link]);
  useEffect(() => {
    if (link) void submit();
  }, [link]);

  return (
    <form class="pair-form" onSubmit={submit}>
      <div class="field">
        <label for="code">{t("pairing-code")}</label>
        <input
          id="code"
          ref={field}
          class={holdsLink ? "input holds-link" : "input"}
          placeholder="XXXX-XXXX"
          maxLength={MAX_TYPED_LENGTH}
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          enterkeyhint="go"
          aria-invalid={failure && !failure.retry}
          aria-describedby={failure && "code-failure"}
          onInput={({ currentTarget }) => {
            setFailure(undefined);
            setHoldsLink(currentTarget.value.includes("://"));
          }}
        />
      </div>
      <Failure id="code-failure" error={failure?.message} />
      <button type="submit" class="button primary large" aria-busy={busy}>
        {busy ? t("pair-busy") : failure?.retry ? t("try-again") : t("pair")}
      </button>
    </form>
  );
}
