// Finds a recorded element again.
export {};
