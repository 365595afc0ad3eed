// What floats over the mirror to help a controller enter things: a masked field's length, Paste and the file prompt.

import type { JSX } from "preact";
import { t } from "../i18n/messages";
import type { ViewerStatus } from "../relay/viewer/status";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { FilePrompt } from "./file-prompt";
import type { Controls } from "./use-control";

export function InputHelpers({
  status,
  controls,
}: {
  status: ViewerStatus;
  controls: Controls;
}): JSX.Element {
  const { field, chooser, control } = status;
  return (
    <>
      {field && (
        <div class="field-bar">
          {field.typedLength !== undefined && (
            <p class="card" aria-live="polite" data-testid="typed-length">
              <Icon name="lock" />
              {t("characters-typed", { count: field.typedLength })}
            </p>
          )}
          {/* A phone's own Paste menu cannot be reached, and only a secure page may read the clipboard. */}
          {isSecureContext && (
            <span class="touch-only">
              <Button
                label={t("paste")}
                onMouseDown={(event) => event.preventDefault()}
                onClick={controls.paste}
              />
            </span>
          )}
        </div>
      )}
      {chooser && (
        <FilePrompt
          key={chooser.id}
          chooser={chooser}
          isControlling={control === "mine"}
          send={controls.send}
        />
      )}
    </>
  );
}
