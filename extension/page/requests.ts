// Makes a request with the page's own session.
export {};
