// The API documents that agents have found on sites: those that wait for an answer, and those refused.
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Failure, Row } from "../../../../web/ui/components";
import { useAction } from "../../../../web/ui/use-async";
import { t } from "../../../i18n/messages";
import { Badge, Card } from "../../components/layout";
import { worker } from "../../components/worker-client";
import { type CapabilitiesState, RequestLine, ScrollList } from "./common";

type Offer = CapabilitiesState["offers"]["open"][number];

function OfferReview({ offer: { origin, hash, documents, requests } }: { offer: Offer }): JSX.Element {
  const { act, busy, error } = useAction();
  const answer = (isApproved: boolean) => () =>
    act(() => worker.capabilities.answerOffer(origin, hash, isApproved));
  const changedFirst = requests.toSorted((a, b) => Number(b.isChanged) - Number(a.isChanged));
  return (
    <section class="origin stack" aria-label={t("offer-of", { origin })}>
      <div>
        <h3>{origin}</h3>
        {documents.map(({ name, path }) => (
          <p class="hint" key={path}>
            <bdi>{name}</bdi> <span class="request">{path}</span>
          </p>
        ))}
      </div>
      <ScrollList label={t("offer-requests", { origin })}>
        {changedFirst.map(({ isChanged, ...request }, index) => (
          <li key={index}>
            <RequestLine {...request} /> {isChanged && <Badge label={t("offer-changed")} tone="warn" />}
          </li>
        ))}
      </ScrollList>
      <div class="buttons">
        <Button
          variant="primary"
          label={t("offer-approve", { count: requests.length })}
          disabled={busy}
          onClick={answer(true)}
        />
        <Button label={t("offer-refuse")} disabled={busy} onClick={answer(false)} />
      </div>
      <Failure error={error} />
    </section>
  );
}

export function OffersCard({ state: { offers } }: { state: CapabilitiesState }): JSX.Element | null {
  const { act, error } = useAction();
  if (offers.open.length + offers.refused.length === 0) return null;
  return (
    <Card title={t("offers-title")} error={error}>
      {offers.open.length > 0 && <p class="muted">{t("offers-detail")}</p>}
      {offers.open.map((offer) => (
        <OfferReview key={offer.origin + offer.hash} offer={offer} />
      ))}
      {offers.refused.length > 0 && (
        <ul class="rows" aria-label={t("offers-refused")}>
          {offers.refused.map((origin) => (
            <Row key={origin} title={origin} detail={[t("offer-was-refused")]}>
              <Button
                label={t("offer-again")}
                onClick={() => act(() => worker.capabilities.lookAgain(origin))}
              />
            </Row>
          ))}
        </ul>
      )}
    </Card>
  );
}
