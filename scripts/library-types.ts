import { readFileSync, writeFileSync } from 'node:fs';

/** The library's types are two files of declarations alone, so joining them is all that a compiler would do. */
export function writeLibraryTypes(file: string): void {
  const read = (path: string): string => readFileSync(`packages/core/src/${path}`, 'utf8');
  const parts = [
    read('app/library-types.ts').replace(/^import .*request\.ts';\n/m, ''),
    read('model/request.ts'),
    'export declare function createMuster(options?: MusterOptions): Muster;\n',
  ];
  writeFileSync(file, parts.join('\n'));
}
