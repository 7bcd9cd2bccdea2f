// Stands in for highlight.js's own types, which would bring the browser's globals into the whole project.
export type LanguageFn = (...args: never[]) => unknown;
