// In the review of a crawled site, offers to map the app that the site runs, for all of its installations.
import type { JSX } from "preact";
import { Button } from "../../../../web/ui/button";
import { Failure } from "../../../../web/ui/components";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { MAX_APP_NAME_CHARS } from "../../../background/features/site-maps/app-marks";
import { t } from "../../../i18n/messages";
import { Field, submitHandler } from "../../components/form";
import { worker } from "../../components/worker-client";

export function AppOffer({ site }: { site: string }): JSX.Element | null {
  const { act, busy, error } = useAction();
  const installation = useLoaded(() => worker.installations.list(site), [site]).value?.[0];
  if (!installation) return null;
  const { name, mark, root } = installation;
  const crawl = submitHandler((read) =>
    act(async () => {
      await worker.maps.crawl(root, { name: read("appName") || name, mark });
      scrollTo(0, 0);
    }),
  );
  return (
    <form class="stack" onSubmit={crawl}>
      <Field id="appName" label={t("app-offer")} hint={t("app-offer-hint", { mark, root })}>
        <div class="row inline">
          <input
            class="input"
            id="appName"
            name="appName"
            aria-describedby="appName-hint"
            defaultValue={name}
            maxLength={MAX_APP_NAME_CHARS}
          />
          <Button label={t("map-the-app")} type="submit" disabled={busy} />
        </div>
      </Field>
      <Failure error={error} />
    </form>
  );
}
