// Signed packs of recipes: reviewing one, searching the hub, withdrawing one, and trusted keys.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PackSummary } from "../../../../web/api/hub";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import type { Pack } from "../../../background/features/capabilities/pack";
import { rich, t } from "../../../i18n/messages";
import { Copyable } from "../../components/copy";
import { submitHandler, TextField } from "../../components/form";
import { HubSearch } from "../../components/hub-search";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type CapabilitiesState, RequestLine, ScrollList } from "./common";

/** The name of a key's owner, or undefined if the key is not trusted. */
const trustedSigner = (publicKey: string, { ownKey, keys }: CapabilitiesState): string | undefined =>
  publicKey === ownKey ? t("own-signer") : keys.find(({ key }) => key === publicKey)?.name;

interface PackReviewProps {
  pack: Pack;
  state: CapabilitiesState;
  /** `message` is given if the pack was installed. */
  onClose(message?: string): void;
}

export function PackReview({ pack, state, onClose }: PackReviewProps): JSX.Element {
  const { act, busy, error } = useAction();
  const signer = trustedSigner(pack.publicKey, state);
  const install = () =>
    act(async () => {
      if (!signer) await worker.capabilities.trustKey(pack.publicKey, t("pack-author", { name: pack.name }));
      const id = await worker.capabilities.install(pack);
      onClose(t("installed-recipes", { count: pack.recipes.length, id }));
    });
  return (
    <div class="stack">
      <p>
        {rich("pack-summary", {
          name: <strong dir="auto">{pack.name}</strong>,
          count: pack.recipes.length,
          origin: pack.origin,
        })}
      </p>
      <ScrollList label={t("pack-requests")}>
        {pack.recipes.map(({ recipe }) => (
          <li key={recipe.id}>
            <RequestLine {...recipe} />
          </li>
        ))}
      </ScrollList>
      {signer ? (
        <p class="notice ok">{t("pack-trusted", { signer })}</p>
      ) : (
        <p class="notice warn">
          {rich("pack-untrusted", { key: <span class="request">{pack.publicKey}</span> })}
        </p>
      )}
      <div class="buttons">
        <Button
          label={signer ? t("install") : t("trust-and-install")}
          variant="primary"
          disabled={busy}
          onClick={install}
        />
        <Button label={t("cancel")} variant="quiet" onClick={() => onClose()} />
      </div>
      <Failure error={error} />
    </div>
  );
}

const packDetails = ({ origin, recipeCount, revision, author }: PackSummary) => [
  origin,
  t("count-recipes", { count: recipeCount }),
  t("revision-number", { revision }),
  author && `@${author}`,
];

function HubPackRow({ summary, state }: { summary: PackSummary; state: CapabilitiesState }): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ pack, message }, setReview] = useState<{ pack?: Pack; message?: string }>({});
  const below = pack ? (
    <PackReview pack={pack} state={state} onClose={(message) => setReview({ message })} />
  ) : (
    error && <Failure error={error} />
  );
  const review = () => act(async () => setReview({ pack: await worker.capabilities.fetchPack(summary.id) }));
  return (
    <Row title={summary.name} detail={[...packDetails(summary), summary.description]} below={below}>
      <span role="status">{message && <span class="badge ok">{t("installed")}</span>}</span>
      <Button label={t("review")} disabled={busy || pack !== undefined} onClick={review} />
    </Row>
  );
}

export function HubCard({ state }: { state: CapabilitiesState }): JSX.Element {
  const fetchPage = (query: string, page: number) =>
    worker.capabilities.searchHub(query, page).then(({ packs, hasMore }) => ({ hits: packs, hasMore }));
  return (
    <Card title={t("packs-on-the-hub")}>
      <HubSearch
        noun="pack"
        fetchPage={fetchPage}
        renderHit={(summary) => <HubPackRow key={summary.id} summary={summary} state={state} />}
      />
    </Card>
  );
}

export function PublishedCard({ state }: { state: CapabilitiesState }): JSX.Element | null {
  const { act, error } = useAction();
  return state.published.length === 0 ? null : (
    <Card title={t("published-by-you")} error={error}>
      <ul class="rows" aria-label={t("published-packs")}>
        {state.published.map((summary) => (
          <Row key={summary.id} title={summary.name} detail={packDetails(summary)}>
            <Confirm
              label={t("withdraw")}
              onConfirm={() => act(() => worker.capabilities.withdraw(summary.id))}
            />
          </Row>
        ))}
      </ul>
    </Card>
  );
}

export function TrustedKeysCard({ state }: { state: CapabilitiesState }): JSX.Element {
  const { act, error } = useAction();
  const add = submitHandler((read, form) =>
    act(() => worker.capabilities.trustKey(read("key"), read("name")).then(() => form.reset())),
  );
  return (
    <Card title={t("trusted-keys")}>
      <p class="muted">
        {t("trusted-keys-detail")}
        {state.keys.length === 0 && ` ${t("trusted-keys-empty")}`}
      </p>
      <ul class="rows" aria-label={t("trusted-keys")}>
        {state.keys.map(({ key, name }) => (
          <Row key={key} title={name} detail={[key]}>
            <Confirm label={t("remove")} onConfirm={() => act(() => worker.capabilities.distrustKey(key))} />
          </Row>
        ))}
      </ul>
      <form class="stack" onSubmit={add}>
        <div class="side-by-side">
          <TextField label={t("public-key")} name="key" required />
          <div class="row inline">
            <TextField label={t("whose-it-is")} name="name" />
            <Button label={t("trust")} type="submit" />
          </div>
        </div>
        <Failure error={error} />
      </form>
      <Copyable label={t("own-key")} text={state.ownKey} />
    </Card>
  );
}
