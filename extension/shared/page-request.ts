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

export interface PageRequest extends RequestAuth {
  origin: string;
  /** The path with its query. */
  path: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export interface PageResponse {
  status: number;
  /** The Content-Type header. */
  type: string;
  text: string;
  /** The body was too large, and `text` is only its start. */
  isTruncated: boolean;
  isRedirected: boolean;
  isLoginPage: boolean;
}
