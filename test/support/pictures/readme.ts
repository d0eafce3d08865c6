import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lifetime } from '../../bench/measure.ts';
import { root, Sandbox } from '../sandbox.ts';
import { Terminal } from '../terminal.ts';
import { toSvg } from './svg.ts';

const terminal = new Terminal(new Sandbox(lifetime), 'demo --nodes 240', { columns: 150, rows: 40 });
await terminal.see(/compute008/);
await terminal.press('j'.repeat(14), /› +compute002/);
await terminal.see(/start compute +[━─]+ [23]\/4/);
writeFileSync(join(root, 'docs', 'dashboard.svg'), toSvg(terminal));
await terminal.press('q');
await terminal.exited;
