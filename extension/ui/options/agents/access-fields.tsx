// The fields in which the owner sets an agent's name, lifetime and sites.
import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { isPrivateHost } from "../../../../web/mirror/hosts";
import { rich, t } from "../../../i18n/messages";
import { MAX_NAME_LENGTH } from "../../../shared/settings";
import { isLoopback } from "../../../shared/sites";
import { Field, inputProps, selectProps } from "../../components/form";

const DAY_SECONDS = 86_400;
const LIFETIMES = {
  3600: t("for-1-hour"),
  [DAY_SECONDS]: t("for-1-day"),
  [7 * DAY_SECONDS]: t("for-7-days"),
  [30 * DAY_SECONDS]: t("for-30-days"),
  [365 * DAY_SECONDS]: t("for-1-year"),
};
export const NEW_ACCESS = { name: "", sites: "", ttlSeconds: 30 * DAY_SECONDS };

/** Splits the sites as typed. Blank lines stay, so that an error's line number counts them. */
export const splitSites = (text: string): string[] => text.split(/[\n,]/);

interface AccessFieldsProps {
  /** Without `ttlSeconds`, there is no field for the lifetime. */
  draft: { name: string; sites: string; ttlSeconds?: number };
  onEdit(name: keyof typeof NEW_ACCESS, value: string | number): void;
}

export function AccessFields({ draft, onEdit }: AccessFieldsProps): JSX.Element {
  const id = useId();
  return (
    <>
      <div class="row inline">
        <label class="field">
          <span>{t("name")}</span>
          <input
            {...inputProps(draft.name, (name) => onEdit("name", name))}
            placeholder={t("access-name-placeholder")}
            maxLength={MAX_NAME_LENGTH}
          />
        </label>
        {draft.ttlSeconds !== undefined && (
          <select
            aria-label={t("access-lifetime")}
            {...selectProps(LIFETIMES, draft.ttlSeconds, (ttl) => onEdit("ttlSeconds", ttl))}
          />
        )}
      </div>
      <Field id={id} label={t("only-these-sites")} hint={t("access-sites-hint")}>
        <textarea
          id={id}
          {...inputProps(draft.sites, (sites) => onEdit("sites", sites))}
          placeholder="shop.example"
          spellcheck={false}
          aria-describedby={`${id}-hint`}
        />
      </Field>
    </>
  );
}

/** Warns that a client in the cloud cannot reach `url`, if it is a private address. */
export function PrivateUrlNotice({ url }: { url: string }): JSX.Element | null {
  return isPrivateHost(new URL(url)) ? (
    <p class="notice warn">
      {isLoopback(url) ? t("address-only-computer") : t("address-only-network")}{" "}
      {rich("needs-public-url", { setting: <code>FSB_PUBLIC_URL</code> })}
    </p>
  ) : null;
}
