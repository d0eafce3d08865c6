export { checkSlack } from './check.ts';
export { manifestReport } from './manifest.ts';
export { serveSlack } from './serve.ts';
