// Puts the number of a device that has just typed a code at the top of the popup.
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Failure } from "../../../web/ui/components";
import { useAction } from "../../../web/ui/use-async";
import { t } from "../../i18n/messages";
import type { ListedGrant, Status } from "../../shared/status";
import { NumberCheck } from "../components/verification";

/** After this long, the number moves to the device's row in the list. */
const NEW_DEVICE_MS = 10 * 60_000;

/** The last device that typed a code, if it did so just now and is not verified. */
export function newDeviceOf({ grants }: Status): ListedGrant | undefined {
  const age = ({ createdAt }: ListedGrant) => Date.now() - Date.parse(createdAt);
  const [last] = grants.filter(({ number }) => number).sort((a, b) => age(a) - age(b));
  return last?.encryption === "unverified" && age(last) < NEW_DEVICE_MS ? last : undefined;
}

export function NewDeviceCard({ grant }: { grant: ListedGrant | undefined }): JSX.Element {
  const action = useAction();
  // The popup may be scrolled down to the code.
  useLayoutEffect(() => {
    if (grant) scrollTo(0, 0);
  }, [grant?.id]);
  return (
    <>
      {grant && (
        <section class="card stack new-device" key={grant.id}>
          <h2 class="clip">{t("verify-name", { name: grant.name })}</h2>
          <NumberCheck grant={grant} action={action} />
        </section>
      )}
      <Failure error={action.error} />
    </>
  );
}
