// Guesses which links a crawl must not follow: those that sign out, change something or download a file.

/** Words in a link that would end a session or change something, in the larger languages. */
const RISKY_WORDS =
  /\b(log ?(out|off)|sign ?(out|off)|end session|exit|delete|destroy|remove|erase|purge|wipe|trash|discard|clear|empty|reset|revoke|deactivate|disable|disconnect|unlink|unsubscribe|unfollow|cancel|close account|terminate|approve|reject|confirm|accept|decline|vote|toggle|mark (all )?(as )?read|add to|buy now|place order|pay now|cerrar sesion|salir|eliminar|borrar|cancelar|darse de baja|abmelden|loschen|kundigen|deconnexion|deconnecter|supprimer|sair|excluir|esci|elimina|uitloggen)\b|выйти|выход|удалить|ログアウト|削除|退出|注销|登出|删除|刪除|로그아웃|삭제/;
/** Words that count even inside a longer one, as in `dologout`. */
const RISKY_SUBSTRINGS = /logout|logoff|signout|delete|destroy|unsubscribe/;
/** Words that also name ordinary pages, but act on a record if the address has its number, as in `/list/add/7`. */
const RECORD_ACTION =
  /\b(add|set|make|move|copy|clone|duplicate|assign|apply|like|star|follow|watch|join|leave|subscribe|activate|enable|publish|restore|default)\b/;
const RECORD_NUMBER = /\/(?!(19|20)\d\d\/)\d+(\/|$)/;
const FILE_EXTENSION = /\.(?!html?$|php$|aspx?$|jsp$|cgi$|do$)[a-z][a-z\d]{1,4}$/i;

/** Decodes percent escapes. Unlike `decodeURIComponent`, it does not throw on a malformed one. */
export function decodeUrlPart(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[&+]/g, encodeURIComponent)}`).get("text") ?? text;
}

const wordsOf = (text: string): string =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[à-ÿ]/g, (letter) => letter.normalize("NFD")[0] ?? "")
    .replace(/[\s_\-/.=?&+]+/g, " ");

/** Whether an anonymized path goes on after a record's id, with a word that does not name a view of it. */
export const mayActOnRecord = (path: string): boolean =>
  /\/:id\/(?!:id(\/|$)|$)/.test(path) &&
  !/\/(edit|change|view|show|details?|history|settings|overview|:id)(\.\w+)?\/?$/i.test(path);

export function isRiskyLink(url: URL, label = ""): boolean {
  const words = wordsOf(`${decodeUrlPart(url.pathname + url.search)} | ${label}`);
  if (RECORD_NUMBER.test(url.pathname) && RECORD_ACTION.test(wordsOf(url.pathname))) return true;
  return RISKY_WORDS.test(words) || RISKY_SUBSTRINGS.test(words) || FILE_EXTENSION.test(url.pathname);
}
