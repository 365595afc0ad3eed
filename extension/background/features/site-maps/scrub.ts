// What a crawl must not follow, and what a map must not carry. Both are guesses, so the owner reviews.
import { hasPersonalData, removePersonalData } from "../../../shared/redact";

const MAX_LABEL_CHARS = 60;
export const PLACEHOLDER = ":id";

/** Words in a link that would end a session or change something, in the larger languages. */
const RISKY =
  /\b(log ?(out|off)|sign ?(out|off)|end session|exit|delete|destroy|remove|erase|purge|wipe|trash|discard|clear|empty|reset|revoke|deactivate|disable|disconnect|unlink|unsubscribe|unfollow|cancel|close account|terminate|approve|reject|confirm|accept|decline|vote|toggle|mark (all )?(as )?read|add to (cart|basket)|buy now|place order|pay now|cerrar sesion|salir|eliminar|borrar|cancelar|darse de baja|abmelden|loschen|kundigen|deconnexion|deconnecter|supprimer|sair|excluir|esci|elimina|uitloggen)\b|выйти|выход|удалить|ログアウト|削除|退出|注销|登出|删除|刪除|로그아웃|삭제/;
const RUN_TOGETHER = /logout|logoff|signout|delete|destroy|unsubscribe/;
const FILE = /\.(?!html?$|php$|aspx?$|jsp$|cgi$|do$)[a-z][a-z\d]{1,4}$/i;

const PEOPLE = /^(users?|u|profiles?|people|members?)$/i;

function decoded(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[&+]/g, encodeURIComponent)}`).get("text") ?? text;
}

export function isRisky(url: URL, label = ""): boolean {
  const text = `${decoded(url.pathname + url.search)} | ${label}`
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase();
  const words = text
    .replace(/[à-ÿ]/g, (letter) => letter.normalize("NFD")[0] ?? "")
    .replace(/[\s_\-/.=?&+]+/g, " ");
  return RISKY.test(words) || RUN_TOGETHER.test(words) || FILE.test(url.pathname);
}

export function scrubText(text: string): string {
  const line = text
    .slice(0, 10 * MAX_LABEL_CHARS)
    .replace(/\s+/g, " ")
    .trim();
  return [...removePersonalData(line).replace(/ +/g, " ").trim()].slice(0, MAX_LABEL_CHARS).join("");
}

/** The path alone, with whatever names a person or a record replaced. */
export function scrubPath({ pathname }: URL): string {
  const segments = pathname.replace(/;[^/]*/g, "").split("/");
  const isNamed = (segment: string, index: number) =>
    /^(\d+|[@~].+)$/.test(segment) ||
    hasPersonalData(segment) ||
    (segment !== "" && PEOPLE.test(segments[index - 1] ?? ""));
  return segments
    .map((segment, index) => (isNamed(decoded(segment), index) ? PLACEHOLDER : segment))
    .join("/");
}
