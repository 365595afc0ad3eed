// Others' packs: reviewing one, finding one on the hub, and the keys whose signatures count.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../web/ui/format";
import { Confirm, Failure, Row, useAction } from "../../../../web/ui/parts";
import type { PackSummary } from "../../../background/features/capabilities/capabilities";
import type { Pack } from "../../../background/features/capabilities/pack";
import { Card, Copyable } from "../../components/form";
import { HubSearch } from "../../components/hub-search";
import { worker } from "../../components/worker-client";
import { Request, Scroller, type State, submitted, TextField } from "./common";

const signerOf = (publicKey: string, { ownKey, keys }: State): string | undefined =>
  publicKey === ownKey ? "this browser" : keys.find(({ key }) => key === publicKey)?.name;

interface ReviewProps {
  pack: Pack;
  state: State;
  onClose(done?: string): void;
}

export function PackReview({ pack, state, onClose }: ReviewProps): JSX.Element {
  const { act, busy, error } = useAction();
  const signer = signerOf(pack.publicKey, state);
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
      <Scroller label="The pack’s requests">
        {pack.recipes.map(({ recipe }) => (
          <li key={recipe.id}>
            <Request {...recipe} />
          </li>
        ))}
      </Scroller>
      {signer ? (
        <p class="notice ok">Its signatures hold, and you trust its key: {signer}.</p>
      ) : (
        <p class="notice warn">
          Its signatures hold, but you do not trust its key yet. Its recipes would run with your login, so
          check with its author that this key is theirs: <span class="request">{pack.publicKey}</span>
        </p>
      )}
      <div class="buttons">
        <button type="button" class="button primary" disabled={busy} onClick={install}>
          {signer ? "Install" : "Trust the key and install"}
        </button>
        <button type="button" class="button quiet" onClick={() => onClose()}>
          Cancel
        </button>
      </div>
      <Failure error={error} />
    </div>
  );
}

const detailOf = ({ origin, recipeCount, revision, author }: PackSummary) => [
  origin,
  plural(recipeCount, "recipe"),
  `Revision ${revision}`,
  author && `@${author}`,
];

function Hit({ summary, state }: { summary: PackSummary; state: State }): JSX.Element {
  const { act, busy, error } = useAction();
  const [{ pack, done }, show] = useState<{ pack?: Pack; done?: string }>({});
  const below = pack ? (
    <PackReview pack={pack} state={state} onClose={(done) => show({ done })} />
  ) : (
    error && <Failure error={error} />
  );
  const review = () => act(async () => show({ pack: await worker.capabilities.fetchPack(summary.id) }));
  return (
    <Row title={summary.name} detail={[...detailOf(summary), summary.description]} below={below}>
      <span role="status">{done && <span class="badge ok">Installed</span>}</span>
      <button type="button" class="button" disabled={busy || pack !== undefined} onClick={review}>
        Review
      </button>
    </Row>
  );
}

export function HubCard({ state }: { state: State }): JSX.Element {
  const find = (q: string, page: number) =>
    worker.capabilities.searchHub(q, page).then(({ packs, hasMore }) => ({ hits: packs, hasMore }));
  return (
    <Card title="Packs on the hub">
      <HubSearch noun="pack" find={find} row={(one) => <Hit key={one.id} summary={one} state={state} />} />
    </Card>
  );
}

export function PublishedCard({ state }: { state: State }): JSX.Element | null {
  const { act, error } = useAction();
  return state.published.length === 0 ? null : (
    <Card title="Published by you">
      <ul class="rows" aria-label="Published packs">
        {state.published.map((summary) => (
          <Row key={summary.id} title={summary.name} detail={detailOf(summary)}>
            <Confirm label="Withdraw" onConfirm={() => act(() => worker.capabilities.withdraw(summary.id))} />
          </Row>
        ))}
      </ul>
      <Failure error={error} />
    </Card>
  );
}

export function KeysCard({ state }: { state: State }): JSX.Element {
  const { act, error } = useAction();
  const add = submitted((read, form) =>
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
            <button type="submit" class="button">
              Trust
            </button>
          </div>
        </div>
        <Failure error={error} />
      </form>
      <Copyable label="This browser’s key" text={state.ownKey} />
    </Card>
  );
}
