// Lets a module import a Fluent file as its text.
declare module "*.ftl" {
  const text: string;
  export default text;
}
