// Finds and fills login and card fields.
export {};
