// Ties the bundled dashboard's page to the server in the settings.
import { STATUS_PORT, type Status } from "../../shared/status";

/** Asks the worker for the Server URL. The page reloads if that changes, since its CSP cannot be widened. */
export async function serverOfPage(): Promise<string> {
  const port = chrome.runtime.connect({ name: STATUS_PORT });
  const { settings } = await new Promise<Status>((resolve) => port.onMessage.addListener(resolve));
  port.disconnect();
  chrome.storage.local.onChanged.addListener((changes) => {
    const next = changes.settings?.newValue as Status["settings"] | undefined;
    if (next && next.serverUrl !== settings.serverUrl) location.reload();
  });
  return settings.serverUrl;
}

/**
 * Lets the page and its frames connect to `server` alone, also after a redirect, and load nothing from the network.
 * Chrome sends an extension's requests with the user's cookies, and without CORS.
 */
export function restrictPageTo(server: string): void {
  // A CSP cannot name an IPv6 address or a host with an underscore, so for those it names only the port.
  const { protocol, hostname, port } = new URL(server);
  const host = /^[a-z\d.-]+$/.test(hostname) ? hostname : "*";
  const origin = `${protocol}//${host}${port && `:${port}`}`;
  const content = [
    "default-src 'none'",
    "script-src 'self'",
    `connect-src blob: data: ${origin} ${origin.replace("http", "ws")}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' blob: data:",
    "font-src blob: data:",
    "media-src data:",
    "form-action 'none'",
    "base-uri 'none'",
  ].join(";");
  document.head.append(
    Object.assign(document.createElement("meta"), { httpEquiv: "content-security-policy", content }),
  );
}
