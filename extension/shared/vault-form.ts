// The types that the service worker and a page share about a login or card form.

export type FormKind = "login" | "card";
type LoginPart = "username" | "password";
export type CardPart =
  "number" | "holder" | "givenName" | "familyName" | "expiry" | "month" | "year" | "cvv" | "brand";
export type FormPart = LoginPart | CardPart;
export type FormValues = Partial<Record<FormPart, string>>;
