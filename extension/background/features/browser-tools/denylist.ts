// Decides which of this machine's files may not be uploaded. Pure functions of a path.

/** Tested against the path in lower case, with forward slashes. */
const RULES = {
  "system-secret-store": /^(\/private)?\/(etc\/(ssl\/private\/|shadow|sudoers)|proc\/)/,
  "sensitive-directory":
    /\/(\.(ssh|aws|gnupg|gpg|kube|docker|azure|password-store|fsb|fsb-vault|config\/(gcloud|gh)|local\/share\/keyrings)|library\/keychains|run\/secrets)\//,
  "sensitive-filename":
    /\/(\.env(\.[^/]*)?|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|pgpass|npmrc|pypirc|git-credentials|dockercfg|(bash|zsh)_history)|credentials|shadow|sudoers|secrets\.json|wallet\.dat)$/,
  "secret-extension": /\.(pem|key|p12|pfx|keystore|jks|asc|kdbx)$/,
};
const MANAGED_SCREENSHOT = /\/\.fsb\/screenshots(?=\/fsb-screenshot-[\w-]+\.png$)/;

/** Collapses `.` and `..`, and joins names with forward slashes. Undefined unless the path is absolute. */
export function normalizePath(path: string): string | undefined {
  const [, drive, rest] = /^(?:([a-z]:)[\\/]|\/)([^\0]*)$/i.exec(path.trim()) ?? [];
  if (rest === undefined) return undefined;
  const names: string[] = [];
  for (const name of rest.toWellFormed().split(drive ? /[\\/]/ : "/")) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return `${drive ?? ""}/${names.join("/")}`;
}

/** Names the rule that refuses a normalized path, if any. `isAttested` lets a screenshot in `.fsb` pass. */
export function denyReason(path: string, isAttested = false): string | undefined {
  // Windows ignores a name's trailing dots and spaces, and reads `name:stream` as a part of that file.
  const canonical = path
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/(?<=\/[^/:]*)(:[^/]*)/g, (stream) => (path.startsWith("/") ? stream : ""))
    .replace(/[. ]+(?=\/|$)/g, "");
  const checked = isAttested ? canonical.replace(MANAGED_SCREENSHOT, "") : canonical;
  return Object.entries(RULES).find(([, rule]) => rule.test(checked))?.[0];
}
