import { nearest } from '../../base/suggest.ts';
import type { IniSection } from '../../cloud/config/ini.ts';
import { problemAt, type IniTranslation } from '../../cloud/config/ini-translation.ts';
import { unreadableLine } from '../../cloud/config/stanza.ts';

const types = ['cloud', 'login', 'setup', 'cluster'] as const;

/** By type, and then by name. `kinds` is by cluster, and then by kind. */
export interface Sections extends Record<(typeof types)[number], Map<string, IniSection>> {
  kinds: Map<string, Map<string, IniSection>>;
  storage: IniSection | undefined;
}

export function sortSections({ ini, warnings }: IniTranslation): Sections {
  const byType = { cloud: new Map(), login: new Map(), setup: new Map(), cluster: new Map() };
  const sections: Sections = { ...byType, kinds: new Map(), storage: undefined };
  const ignore = (section: IniSection, why: string): void =>
    void warnings.push(problemAt(section, [], `This section has no effect. ${why}`));

  for (const section of ini.sections.values()) {
    const [word = '', name, kind, more] = section.name.split('/').map((part) => part.trim());
    const type = types.find((candidate) => candidate === word);
    if (word === 'storage' && name === undefined) sections.storage = section;
    else if (type && name && kind === undefined) file(sections[type], name, section);
    else if (type === 'cluster' && name && kind && more === undefined) {
      const kinds = sections.kinds.get(name) ?? new Map<string, IniSection>();
      sections.kinds.set(name, kinds);
      file(kinds, kind, section);
    } else {
      const meant = nearest(word.slice(0, 64), [...types, 'storage', 'DEFAULT']);
      const form = meant === 'storage' || meant === 'DEFAULT' ? meant : `${meant}/${(!type && name) || 'NAME'}`;
      ignore(section, meant ? `Did you mean [${form}]?` : `The types are ${types.join(', ')} and storage.`);
    }
  }
  for (const [name, kinds] of sections.kinds)
    if (!sections.cluster.has(name)) for (const kind of kinds.values()) ignore(kind, `There is no [cluster/${name}].`);

  // Such a line may be the header of a cluster, with its bracket missing. Where a section is used, it is a problem.
  const loose = [...sections.login.values(), ...sections.setup.values()];
  for (const section of loose)
    for (const place of section.unreadable.slice(0, 20))
      warnings.push(problemAt({ ...section, ...place }, [], unreadableLine));
  return sections;
}

/** Headers that differ only in spaces are one section, as repeated ones are. */
function file(collection: Map<string, IniSection>, name: string, section: IniSection): void {
  const earlier = collection.get(name);
  if (!earlier) return void collection.set(name, section);
  for (const [key, entry] of section.entries) earlier.entries.set(key, entry);
  earlier.unreadable = earlier.unreadable.concat(section.unreadable);
}
