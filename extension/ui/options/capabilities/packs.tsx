// Signed packs of recipes: reviewing one, searching the hub, withdrawing one, and trusted keys.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PackSummary } from "../../../../web/api/hub";
import { Button } from "../../../../web/ui/button";
import { Confirm, Failure, Row } from "../../../../web/ui/components";
import { plural } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import type { Pack } from "../../../background/features/capabilities/pack";
import { Copyable } from "../../components/copy";
import { submitHandler, TextField } from "../../components/form";
import { HubSearch } from "../../components/hub-search";
import { Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type CapabilitiesState, RequestLine, ScrollList } from "./common";

/** The name of a key's owner, or undefined if the key is not trusted. */
const trustedSigner = (publicKey: string, { ownKey, keys }: CapabilitiesState): string | undefined =>
  publicKey === ownKey ? "this browser" : keys.find(({ key }) => key === publicKey)?.name;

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
      if (!signer) await worker.capabilities.trustKey(pack.publicKey, `The author of ${pack.name}`);
      const id = await worker.capabilities.install(pack);
      onClose(`Installed ${plural(pack.recipes.length, "recipe")} as ${id}.`);
    });
  return (
    <div class="stack">
      <p>
        <strong dir="auto">{pack.name}</strong> has {plural(pack.recipes.length, "recipe")} for {pack.origin}
      </p>
      <ScrollList label="The pack’s requests">
        {pack.recipes.map(({ recipe }) => (
          <li key={recipe.id}>
            <RequestLine {...recipe} />
          </li>
        ))}
      </ScrollList>
      {signer ? (
        <p class="notice ok">Its signatures hold, and you trust its key: {signer}.</p>
      ) : (
        <p class="notice warn">
          Its signatures hold, but you do not trust its key yet. Its recipes would run with your login, so
          check with its author that this key is theirs: <span class="request">{pack.publicKey}</span>
        </p>
      )}
      <div class="buttons">
        <Button
          label={signer ? "Install" : "Trust the key and install"}
          variant="primary"
          disabled={busy}
          onClick={install}
        />
        <Button label="Cancel" variant="quiet" onClick={() => onClose()} />
      </div>
      <Failure error={error} />
    </div>
  );
}

const packDetails = ({ origin, recipeCount, revision, author }: PackSummary) => [
  origin,
  plural(recipeCount, "recipe"),
  `Revision ${revision}`,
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
      <span role="status">{message && <span class="badge ok">Installed</span>}</span>
      <Button label="Review" disabled={busy || pack !== undefined} onClick={review} />
    </Row>
  );
}

export function HubCard({ state }: { state: CapabilitiesState }): JSX.Element {
  const fetchPage = (query: string, page: number) =>
    worker.capabilities.searchHub(query, page).then(({ packs, hasMore }) => ({ hits: packs, hasMore }));
  return (
    <Card title="Packs on the hub">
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
    <Card title="Published by you" error={error}>
      <ul class="rows" aria-label="Published packs">
        {state.published.map((summary) => (
          <Row key={summary.id} title={summary.name} detail={packDetails(summary)}>
            <Confirm label="Withdraw" onConfirm={() => act(() => worker.capabilities.withdraw(summary.id))} />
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
    <Card title="Trusted keys">
      <p class="muted">
        A pack’s recipe runs only while its key is trusted. Its signature is checked at every call.
        {state.keys.length === 0 && " So far you trust only this browser’s key."}
      </p>
      <ul class="rows" aria-label="Trusted keys">
        {state.keys.map(({ key, name }) => (
          <Row key={key} title={name} detail={[key]}>
            <Confirm label="Remove" onConfirm={() => act(() => worker.capabilities.distrustKey(key))} />
          </Row>
        ))}
      </ul>
      <form class="stack" onSubmit={add}>
        <div class="side-by-side">
          <TextField label="Public key" name="key" required />
          <div class="row inline">
            <TextField label="Whose it is" name="name" />
            <Button label="Trust" type="submit" />
          </div>
        </div>
        <Failure error={error} />
      </form>
      <Copyable label="This browser’s key" text={state.ownKey} />
    </Card>
  );
}
