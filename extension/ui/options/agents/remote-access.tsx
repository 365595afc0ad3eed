// Creates, lists and revokes the tokens with which remote MCP clients use this browser.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ShareLink } from "../../../../web/api/client";
import { isPrivateHost } from "../../../../web/mirror/hosts";
import { Button } from "../../../../web/ui/button";
import { Failure, Row } from "../../../../web/ui/components";
import { relativeTime } from "../../../../web/ui/format";
import { useAction, useLoaded } from "../../../../web/ui/use-async";
import { MAX_NAME_LENGTH } from "../../../shared/settings";
import { isLoopback } from "../../../shared/sites";
import type { Status } from "../../../shared/status";
import { Copyable, CopyButton } from "../../components/copy";
import { RevokeButton } from "../../components/device-list";
import { Field, FormButtons, selectProps, submitHandler } from "../../components/form";
import { Card, Success } from "../../components/layout";
import { worker } from "../../components/worker-client";

const DAY_SECONDS = 86_400;
const LIFETIMES = {
  3600: "For 1 hour",
  [DAY_SECONDS]: "For 1 day",
  [7 * DAY_SECONDS]: "For 7 days",
  [30 * DAY_SECONDS]: "For 30 days",
  [365 * DAY_SECONDS]: "For 1 year",
};

/** Shows a new token and the client configuration that uses it. It cannot be shown again. */
function NewToken({ link: { url, token }, onDone }: { link: ShareLink; onDone(): void }): JSX.Element {
  const fsb = { type: "http", url, headers: { Authorization: `Bearer ${token}` } };
  const clientConfig = JSON.stringify({ mcpServers: { fsb } }, null, 2);
  return (
    <section class="stack" aria-label="New access">
      <Success>
        Give this to the agent's MCP client now. The token is shown only once, and whoever has it can act as
        you.
      </Success>
      <Copyable label="URL" text={url} />
      <Copyable label="Authorization header" text={`Bearer ${token}`} />
      <div class="field">
        <span>Client configuration</span>
        <pre>{clientConfig}</pre>
      </div>
      {isPrivateHost(new URL(url)) && (
        <p class="notice warn">
          Only {isLoopback(url) ? "this computer" : "your network"} can open this address. An agent in the
          cloud needs a server with a public <code>FSB_PUBLIC_URL</code>.
        </p>
      )}
      <div class="buttons">
        <CopyButton text={clientConfig} label="Copy configuration" />
        <Button label="Done" variant="primary" onClick={onDone} />
      </div>
    </section>
  );
}

function CreateAccessForm({ onCreated }: { onCreated(link: ShareLink): void }): JSX.Element {
  const { act, busy, error } = useAction();
  const [ttlSeconds, setTtlSeconds] = useState(30 * DAY_SECONDS);
  const create = submitHandler(async (_, form) => {
    // Not trimmed, so that an error's line number counts blank lines.
    const fields = new FormData(form);
    const [name, sites] = [String(fields.get("name")), String(fields.get("sites")).split(/[\n,]/)];
    const link = await act(() => worker.access.create({ name, sites, ttlSeconds }));
    if (link) onCreated(link);
  });
  return (
    <form class="stack" onSubmit={create}>
      <div class="row inline">
        <label class="field">
          <span>Name</span>
          <input class="input" name="name" placeholder="Research agent" maxLength={MAX_NAME_LENGTH} />
        </label>
        <select aria-label="Access lifetime" {...selectProps(LIFETIMES, ttlSeconds, setTtlSeconds)} />
      </div>
      <Field
        id="sites"
        label="Only these sites"
        hint="One site a line, subdomains included. Leave it empty for every site but those that you never share."
      >
        <textarea
          id="sites"
          name="sites"
          class="input"
          placeholder="shop.example"
          spellcheck={false}
          aria-describedby="sites-hint"
        />
      </Field>
      <Failure error={error} />
      <FormButtons label="Create access" busy={busy} />
    </form>
  );
}

function describeAllowedSites(sites: string[] | undefined): string {
  if (!sites) return "Not created in this browser, so its calls are refused";
  return sites.length > 0 ? `Only ${sites.join(", ")}` : "Every site";
}

export function RemoteAccessCard({ status }: { status: Status }): JSX.Element {
  const action = useAction();
  const [link, setLink] = useState<ShareLink>();
  const { value: sites } = useLoaded(() => worker.access.sites(), [status.revision]);
  const grants = status.grants.filter(({ scope }) => scope === "agent");
  return (
    <Card title="From the cloud">
      <p class="muted">
        An MCP client anywhere can work in this browser through your server. You are asked each time before it
        touches a local file.
      </p>
      {status.paused && grants.length > 0 && (
        <p class="notice warn">
          Sharing is stopped, so their calls are refused until you resume in the popup.
        </p>
      )}
      <ul class="rows access-list" aria-label="Agent access">
        {grants.map(({ id, name, lastSeenAt, expiresAt }) => {
          const isInUse = status.agents.grantsInUse.includes(id);
          const lastUsed = lastSeenAt ? `Last used ${relativeTime(lastSeenAt)}` : "Not used yet";
          return (
            <Row
              key={id}
              title={name}
              detail={[
                sites && describeAllowedSites(sites[id]),
                !isInUse && lastUsed,
                `Ends ${relativeTime(expiresAt)}`,
              ]}
            >
              {isInUse && <span class="badge ok">In use</span>}
              <RevokeButton id={id} name={name} action={action} />
            </Row>
          );
        })}
      </ul>
      <Failure error={action.error} />
      {link && grants.some(({ id }) => id === link.id) ? (
        <NewToken link={link} onDone={() => setLink(undefined)} />
      ) : (
        <CreateAccessForm onCreated={setLink} />
      )}
    </Card>
  );
}
