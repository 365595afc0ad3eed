// Lets a module import its styles, which the bundler gathers into one file for each entry.
declare module "*.css";
