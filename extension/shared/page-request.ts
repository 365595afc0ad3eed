// An HTTP request that the service worker asks a page to send with its own session, and the response.

/** How a request proves who the user is, and where the page keeps the token for that. */
export interface RequestAuth {
  authStrategy: "same-origin-cookie" | "csrf-header-scrape" | "bearer-from-storage" | "none";
  /** `selector` is a CSS selector, a cookie's name, or a dotted path in the endpoint's JSON. */
  csrf?:
    | { from: "meta"; header: string; selector?: string }
    | { from: "cookie"; header: string; selector: string }
    | { from: "response"; header: string; selector: string; endpoint: string };
  /** The storage key that holds the token, and the dotted path to it if the value is JSON. */
  bearer?: { key: string; path?: string };
}

/** A field of a multipart body. For a file, `value` is its content. */
export interface FormPart {
  name: string;
  value: string;
  file?: { filename: string; type: string; isBase64: boolean };
}

export const USUAL_TOKEN_HEADER = "Authorization";

/** A token that the owner has given for an API which does not take the browser's login. */
export interface ApiToken {
  header: string;
  value: string;
}

export interface PageRequest extends RequestAuth {
  origin: string;
  /** The path with its query. */
  path: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  /** A multipart body, in place of `body`. */
  parts?: FormPart[];
  /** Also send the CSRF tokens that the page keeps where common frameworks do. */
  sendsUsualCsrf?: boolean;
  apiToken?: ApiToken;
}

export interface PageResponse {
  status: number;
  /** The Content-Type header. */
  type: string;
  /** The Link header. */
  link: string;
  /** The address that answered, after any redirects. */
  url: string;
  text: string;
  /** The body was too large, and `text` is only its start. */
  isTruncated: boolean;
  isRedirected: boolean;
  isLoginPage: boolean;
}
