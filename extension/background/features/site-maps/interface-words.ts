// Recognises paths and ids that are made only of the usual words of an interface, and so name nobody.
import { decodeUrlPart } from "./risky-links";

/** Singular forms. Words that are also common names, such as "bill" and "mark", are left out on purpose. */
const WORDS = new Set(
  `about access account action activity activities add address addresses admin advanced alert all amount analytics
  api app appearance application archive article asp aspx auth balance bar basket billing bills blog board body
  booking box browse btn button calendar card cart catalog categories category change channel chart chat checkout
  city close code comment config console contact content country create current customer dashboard data date
  description detail dialog doc document download draft dropdown edit editor email event explore export faq
  favorite feed field file filter find first folder footer form from general go group header help history home htm
  html id import in inbox index info input integration invoice issue item job jsp key label language last library
  link list loan log login mail main manage me member memo menu message milestone modal more my name nav navbar new
  next note notification number open option order org organization overview pages panel password pay payee payment
  people phone php plan preference previous privacy product profile project pull q query recent register release
  repo report repositories repository request reset result review save saving search security select send sent
  service setting share shop show sidebar sign signin signup sort start statement status store submit subscription
  summary support tab table tag task team term text ticket title to toggle tool transaction transfer type up update
  upload url usage user username view wallet wishlist workspace`.split(/\s+/),
);

/** Whether a path, an id or a field's name has no word but those above. */
export function hasOnlyInterfaceWords(name: string): boolean {
  const words = decodeUrlPart(name)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[^\s/#:._[\]"=-]+/g);
  return (words ?? []).every((word) => WORDS.has(word) || WORDS.has(word.replace(/s$/, "")));
}
