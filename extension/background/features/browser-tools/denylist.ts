// Which of this machine's files may be uploaded. Text in, a decision out.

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

/** With `.` and `..` collapsed, and forward slashes between its names. Undefined unless it is absolute. */
export function plainPath(typed: string): string | undefined {
  const [, drive, rest] = /^(?:([a-z]:)[\\/]|\/)([^\0]*)$/i.exec(typed.trim()) ?? [];
  if (rest === undefined) return undefined;
  const names: string[] = [];
  for (const name of rest.toWellFormed().split(drive ? /[\\/]/ : "/")) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return `${drive ?? ""}/${names.join("/")}`;
}

/** Why a plain path is refused, if it is. `isAttested` lifts the rule on `.fsb` for a screenshot alone. */
export function denial(path: string, isAttested = false): string | undefined {
  // Windows ignores a name's trailing dots and spaces, and reads `name:stream` as a part of that file.
  const folded = path
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/(?<=\/[^/:]*)(:[^/]*)/g, (stream) => (path.startsWith("/") ? stream : ""))
    .replace(/[. ]+(?=\/|$)/g, "");
  const checked = isAttested ? folded.replace(MANAGED_SCREENSHOT, "") : folded;
  return Object.entries(RULES).find(([, rule]) => rule.test(checked))?.[0];
}
