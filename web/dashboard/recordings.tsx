// The dashboard's list of the recordings that the browser has synced.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Api, ApiError } from "../api/client";
import { SyncApi } from "../api/sync";
import { t } from "../i18n/messages";
import { RecordingInfo } from "../recording/format";
import { type ListedRecording, RecordingList } from "../recording/recording-list";
import { Failure } from "../ui/components";
import { IconButton } from "../ui/icon";
import { useLoaded } from "../ui/use-async";
import type { PairedBrowser } from "./paired-browsers";

const EMPTY_HINT = t("synced-recordings-empty");

/** Fetches the recordings that have not expired: none, if this device may not read synced data. */
async function listRecordings(sync: SyncApi): Promise<ListedRecording[]> {
  const items = new Map<string, unknown>();
  for (let [cursor, hasMore] = [0, true]; hasMore; ) {
    const page = await sync.pull("recordings", cursor).catch((error: unknown) => {
      if (error instanceof ApiError && error.code === "data_not_shared") return undefined;
      throw error;
    });
    for (const { id, value } of page?.items ?? []) items.set(id, value);
    [cursor, hasMore] = [page?.cursor ?? 0, page?.hasMore ?? false];
  }
  return [...items].flatMap(([id, value]) => {
    const info = RecordingInfo.safeParse(value).data;
    return info && info.expiresAt > Date.now() ? { ...info, id } : [];
  });
}

function SyncedRecordings({ api, browser }: { api: Api; browser?: PairedBrowser }): JSX.Element {
  const sync = new SyncApi(api, browser?.token ?? "");
  const [deletions, setDeletions] = useState(0);
  const { value, error } = useLoaded(async () => (browser ? listRecordings(sync) : []), [deletions]);
  const remove = ({ id }: ListedRecording) =>
    sync.deleteRecording(id).then(() => setDeletions(deletions + 1));
  return (
    <RecordingList
      recordings={value ?? []}
      load={({ id, parts }) => sync.download(id, parts)}
      remove={browser?.scope === "control" ? remove : undefined}
    >
      <Failure error={error} />
      {!error && <p class="muted">{value ? EMPTY_HINT : t("loading")}</p>}
    </RecordingList>
  );
}

export function RecordingsButton(props: { api: Api; browser?: PairedBrowser }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <IconButton icon="film" label={t("recordings")} onClick={() => setIsOpen(true)} />
      {isOpen && (
        <dialog
          class="recordings-dialog card"
          aria-labelledby="recordings-title"
          ref={(dialog) => void (dialog && !dialog.open && queueMicrotask(() => dialog.showModal()))}
          onClose={() => setIsOpen(false)}
        >
          <header>
            <h2 id="recordings-title">{t("recordings")}</h2>
            <IconButton icon="close" label={t("close")} onClick={() => setIsOpen(false)} />
          </header>
          <SyncedRecordings {...props} />
        </dialog>
      )}
    </>
  );
}
