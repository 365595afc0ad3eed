// Unit tests import Fluent files as text, as the bundler does.
const fluentText = {
  name: "fluent-text",
  transform: (text, path) => (path.endsWith(".ftl") ? `export default ${JSON.stringify(text)};` : undefined),
};

// By default Vitest leaves one core free, which is half of a small machine.
export default { plugins: [fluentText], test: { maxWorkers: "100%" } };
