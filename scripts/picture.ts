import { node } from './node.ts';

node('scripts/build.ts', '--if-stale');
node('test/support/pictures/readme.ts');
