export { serveSlack } from './serve.ts';
