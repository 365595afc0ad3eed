// Recognises element ids that a page makes anew, and that are therefore not worth showing or keeping.

/** Whether an id is a hash, a UUID or one of React's, which says nothing and may differ at the next load. */
export const isGeneratedId = (id: string): boolean =>
  /(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{8}|[:«_]r_?[\da-z]{1,4}[:»]|^_r_/.test(id);

/** Whether an id is generated, or has a counter or a framework's prefix, and so may not outlast a build or a load. */
export const isUnstableId = (id: string): boolean =>
  isGeneratedId(id) || /[:«]|\d{3}|^_.*\d$|^(ember|react|radix|mui|headlessui)/i.test(id);
