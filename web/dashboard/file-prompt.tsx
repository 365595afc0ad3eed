// Asks the controller for the files that the page wants, and shows how far they have been sent.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { totalSize, uploadFiles, uploadProblem } from "../relay/input/file-upload";
import type { ControlInit } from "../relay/protocol/control";
import { type FileChooser, MAX_UPLOAD_MIB } from "../relay/protocol/files";
import { Button } from "../ui/button";
import { formatBytes } from "../ui/format";

interface Props {
  chooser: FileChooser;
  /** False while the connection is down, as it may be while a phone shows its files. */
  isControlling: boolean;
  send(command: ControlInit): void;
}

/** Give it `key={chooser.id}`, so that files never go to another chooser than they were picked for. */
export function FilePrompt({ chooser, isControlling, send }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const card = useRef<HTMLElement>(null);
  const received = useRef(0);
  received.current = chooser.received;
  const [files, setFiles] = useState<File[]>();
  const [problem, setProblem] = useState<string>();

  useLayoutEffect(() => {
    const previousFocus = document.activeElement as HTMLElement | null;
    card.current?.querySelector<HTMLElement>(".primary")?.focus();
    // On a phone, that focus would open the keyboard.
    return () =>
      void (matchMedia("(pointer: fine)").matches && previousFocus?.focus({ preventScroll: true }));
  }, []);

  useEffect(() => {
    if (!files || !isControlling) return;
    const controller = new AbortController();
    uploadFiles(chooser.id, files, { send, received: () => received.current }, controller.signal).catch(
      () => {
        setFiles(undefined);
        setProblem(t("file-unreadable"));
      },
    );
    return () => controller.abort();
  }, [files, isControlling]);

  function onPicked({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    const picked = [...(currentTarget.files ?? [])];
    currentTarget.value = "";
    const found = uploadProblem(picked);
    setProblem(found);
    if (!found && picked.length > 0) setFiles(picked);
  }
  function cancel(): void {
    setFiles(undefined);
    send({ type: "file-done", chooser: chooser.id, files: [] });
  }

  return (
    <section
      class="file-prompt card"
      aria-label={t("send-a-file")}
      ref={card}
      hidden={!isControlling && !files}
      onKeyDown={({ key }) => key === "Escape" && cancel()}
    >
      {files ? (
        <>
          <h2 class="clip">
            {files.length === 1
              ? t("sending-file", { name: files[0]?.name })
              : t("sending-files", { count: files.length })}
          </h2>
          <progress aria-label={t("sent-so-far")} max={totalSize(files) || 1} value={chooser.received} />
          <p class="hint">
            {isControlling
              ? t("upload-progress", {
                  sent: formatBytes(chooser.received),
                  total: formatBytes(totalSize(files)),
                })
              : t("upload-interrupted")}
          </p>
        </>
      ) : (
        <>
          <h2>{chooser.multiple ? t("page-wants-files") : t("page-wants-file")}</h2>
          <p class="hint">{t("upload-limit", { max: MAX_UPLOAD_MIB })}</p>
        </>
      )}
      {problem && (
        <p class="notice warn" role="alert">
          {problem}
        </p>
      )}
      <input
        type="file"
        hidden
        ref={input}
        accept={chooser.accept}
        multiple={chooser.multiple}
        onChange={onPicked}
      />
      <div class="file-prompt-actions">
        <Button label={t("cancel")} onClick={cancel} />
        {!files && (
          <Button
            label={chooser.multiple ? t("choose-files") : t("choose-a-file")}
            variant="primary"
            onClick={() => input.current?.click()}
          />
        )}
      </div>
    </section>
  );
}
