// Unit tests import Fluent files as text, as the bundler does.
const fluentText = {
  name: "fluent-text",
  transform: (text, path) => (path.endsWith(".ftl") ? `export default ${JSON.stringify(text)};` : undefined),
};

export default { plugins: [fluentText] };
