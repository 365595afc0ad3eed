// What the worker and a page say to each other about a login or card form.

export type LoginPart = "username" | "password";
export type CardPart =
  "number" | "holder" | "givenName" | "familyName" | "expiry" | "month" | "year" | "cvv" | "brand";
export type Part = LoginPart | CardPart;
export type Values = Partial<Record<Part, string>>;
