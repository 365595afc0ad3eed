// The card that shows how the two sides of each sync conflict differ, and lets the owner choose.
import "./conflicts.css";
import type { JSX } from "preact";
import type { SyncKind } from "../../../../web/api/sync";
import { Button } from "../../../../web/ui/button";
import { Confirm, Row } from "../../../../web/ui/components";
import { formatTime, relativeTime } from "../../../../web/ui/format";
import { useAction } from "../../../../web/ui/use-async";
import type { MemoryType } from "../../../background/features/memory/entry";
import type { ConflictView } from "../../../background/features/sync/conflicts";
import type { Difference } from "../../../background/features/sync/differences";
import { t } from "../../../i18n/messages";
import { Card } from "../../components/layout";
import { TYPE_LABELS } from "../../components/memory-types";
import { worker } from "../../components/worker-client";
import { settingLabel } from "../settings/settings-form";

/** Turns a field's name, such as `keySelectors`, into words. A page's path stays as it is. */
const inWords = (name: string): string =>
  /^[a-z]+$/i.test(name)
    ? name
        .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
        .replace(/^./, (first) => first.toUpperCase())
    : name;

/** The fields that a form edits, by their stored names. */
const FIELD_LABELS = new Map([
  ["description", t("description")],
  ["category", t("category")],
  ["pages", t("pages")],
  ["text", t("what-to-remember")],
  ["domain", t("site")],
  ["type", t("type")],
]);

function fieldLabel(path: string[]): string {
  const names = path[0] === "map" ? path.slice(1) : path;
  return names.map((name) => FIELD_LABELS.get(name) ?? inWords(name)).join(" › ") || t("value");
}

/** Puts a line in words, if it is a time or a setting's line. */
function lineText(line: string, { kind, item }: ConflictView, { path }: Difference): string {
  if (kind === "settings" && item.includes(":")) return t("listed");
  if (kind === "memory" && path.join() === "type") return TYPE_LABELS[line as MemoryType] ?? line;
  return /(^at|At|Time)$/.test(path.at(-1) ?? "") && /^\d{13}$/.test(line) ? formatTime(Number(line)) : line;
}

/** A setting's item is its name, or `name:line` for a line of a list. */
function titleOf({ kind, item, title }: ConflictView): string {
  if (kind !== "settings") return title;
  const [name = "", ...line] = item.split(":");
  return [settingLabel(name) ?? name, line.join(":")].filter(Boolean).join(": ");
}

function Differences({ conflict }: { conflict: ConflictView }): JSX.Element {
  const { kind, item, deletedBy, differences, moreDifferences } = conflict;
  if (differences.length === 0) return <p class="hint">{t("conflict-same")}</p>;
  if (deletedBy === "mine" && kind !== "settings") return <p>{t("conflict-deleted-here")}</p>;
  if (deletedBy && kind !== "settings") return <p>{t("conflict-deleted-elsewhere")}</p>;
  const nothing =
    kind !== "settings" ? t("nothing") : item.includes(":") ? t("not-listed") : t("the-default");
  return (
    <>
      <table class="differences">
        <thead>
          <tr>
            <th scope="col">{t("field")}</th>
            <th scope="col">{t("in-effect")}</th>
            <th scope="col">{t("yours")}</th>
          </tr>
        </thead>
        <tbody>
          {differences.map((difference) => (
            <tr key={difference.path.join()}>
              <th scope="row">{fieldLabel(difference.path)}</th>
              {[difference.current, difference.mine].map((lines, side) => (
                <td key={side}>
                  {lines.length === 0 && <i>{nothing}</i>}
                  {lines.map((line, index) => (
                    <p key={index} dir="auto">
                      {lineText(line, conflict, difference)}
                    </p>
                  ))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {moreDifferences > 0 && <p class="hint">{t("more-differences", { count: moreDifferences })}</p>}
    </>
  );
}

type ConflictsCardProps = { conflicts: ConflictView[]; kindLabel(kind: SyncKind): string };

export function ConflictsCard({ conflicts, kindLabel }: ConflictsCardProps): JSX.Element {
  const { act, busy, error } = useAction();
  const resolve = (id: string, keepsMine: boolean) => act(() => worker.sync.resolveConflict(id, keepsMine));
  return (
    <Card title={t("conflicts")} error={error}>
      <p class="muted">{t("conflicts-detail")}</p>
      <ul class="rows" aria-label={t("conflicts")}>
        {conflicts.map((conflict) => (
          <Row
            key={conflict.id}
            title={titleOf(conflict)}
            detail={[kindLabel(conflict.kind), relativeTime(conflict.at)]}
            below={<Differences conflict={conflict} />}
          >
            <Button label={t("use-mine")} disabled={busy} onClick={() => resolve(conflict.id, true)} />
            <Confirm label={t("drop-mine")} onConfirm={() => resolve(conflict.id, false)} />
          </Row>
        ))}
      </ul>
    </Card>
  );
}
