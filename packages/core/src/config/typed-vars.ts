import { type Document, visit } from 'yaml';
import { flag } from '../cloud/config/values.ts';
import { isMapping } from './section.ts';

/** Gives the bare values in `vars` their types, because Ansible takes the text `false` for true. */
export function typeVars(config: unknown, document: Document): void {
  const copy = document.clone();
  visit(copy, {
    Scalar(place, scalar) {
      if (place === 'key' || scalar.type !== 'PLAIN' || scalar.tag || typeof scalar.value !== 'string') return;
      const number = Number(scalar.value);
      const isExact = Number.isFinite(number) && String(number) === scalar.value;
      scalar.value = isExact ? number : (flag.safeParse(scalar.value).data ?? scalar.value);
    },
  });
  const typed = holdersOfVars(copy.toJS({ maxAliasCount: -1 }));
  holdersOfVars(config).forEach((holder, index) => {
    if (isMapping(holder.vars)) holder.vars = typed[index]?.vars;
  });
}

function holdersOfVars(config: unknown): Record<string, unknown>[] {
  return entriesUnder(config, 'templates').flatMap((template) => [template, ...entriesUnder(template, 'pools')]);
}

function entriesUnder(parent: unknown, key: string): Record<string, unknown>[] {
  const section = isMapping(parent) && parent[key];
  return isMapping(section) ? Object.values(section).filter(isMapping) : [];
}
