// The layers of the extension, the web code and the server, each from top to bottom.
//
// A row imports only from rows below it, and the entries of one row do not import each other. An entry
// is a file, a folder (`ui/`), a folder's own files (`background/*`), or a list of those that may
// import each other as long as they form no circle.
export const LAYERS = {
  "extension/": [
    ["entries/", "static/"],
    ["ui/"],
    ["background/*"],
    ["background/notifications/"],
    [["background/mcp/", "background/supervision/"]],
    ["background/features/"],
    ["background/dispatch/"],
    ["background/sharing/"],
    ["background/platform/"],
    ["content/mirror/", "content/automation/*"],
    ["content/automation/risk/", "content/automation/screenshots/", "content/automation/sites/"],
    ["content/automation/reading/"],
    ["content/automation/actions/"],
    ["content/automation/changes/"],
    ["content/automation/outline/", "content/automation/vault/"],
    ["content/automation/elements/"],
    ["content/dom/"],
    ["i18n/"],
    ["shared/"],
  ],
  "web/": [
    ["entries/"],
    ["dashboard/", "site/"],
    ["tasks/", "recording/"],
    ["ui/", "api/"],
    ["relay/"],
    ["mirror/"],
    ["i18n/"],
    ["util/", "styles.d.ts"],
  ],
  "server/": [
    ["main.rs", "build.rs"],
    ["lib.rs"],
    ["server.rs", "admin.rs"],
    ["api/"],
    ["site/", "mcp/"],
    ["http/"],
    ["state.rs"],
    ["relay/", "stats/", "hub.rs"],
    ["auth/", "memory/"],
    ["store/", "limits.rs"],
    ["error.rs", "observe/"],
    ["domain/", "config.rs", "bundle.rs"],
    ["util/"],
  ],
};
