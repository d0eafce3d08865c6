// The dialect of Python's configparser, with case-sensitive keys and repeats allowed. No package reads its
// continuation lines, which depend on indentation, and keeps each key's line too.

export interface IniPosition {
  file: string;
  line: number;
}

export interface IniEntry extends IniPosition {
  section: string;
  key: string;
  /** Before `%(name)s` and `$NAME` are filled in. */
  raw: string;
}

export interface IniSection extends IniPosition {
  name: string;
  entries: Map<string, IniEntry>;
  /** The lines in it that are neither a header nor a setting. */
  unreadable: IniPosition[];
}

export interface Ini {
  defaults: IniSection;
  sections: Map<string, IniSection>;
}

export interface IniSource {
  file: string;
  text: string;
}

export function isIni(text: string): boolean {
  const first = /^[^\S\n]*([^\s#;].*)$/m.exec(text)?.[1];
  if (first !== undefined && /^\[[^\],]+\]/.test(first)) return true;
  return /^[^\S\n]*\[(cloud|login|setup|cluster)\//m.test(text) && !/^(clouds|templates):/m.test(text);
}

/** Later files add to earlier ones. A line that stands above every header counts as unreadable in the defaults. */
export function parseIni(sources: readonly IniSource[]): Ini {
  const defaults = newSection('DEFAULT', { file: sources[0]?.file ?? '', line: 1 });
  const ini: Ini = { defaults, sections: new Map() };
  for (const source of sources) readInto(ini, source);
  return ini;
}

function newSection(name: string, place: IniPosition): IniSection {
  return { ...place, name, entries: new Map(), unreadable: [] };
}

function readInto({ defaults, sections }: Ini, { file, text }: IniSource): void {
  let section: IniSection | undefined;
  let open: { entry: IniEntry; indent: number; blanks: number } | undefined;
  for (const [index, whole] of text.split('\n').entries()) {
    const content = whole.trim();
    const indent = whole.length - whole.trimStart().length;
    if (content === '' && open) open.blanks++;
    if (content === '' || /^[#;]/.test(content)) continue;
    if (open && indent > open.indent) {
      open.entry.raw += '\n'.repeat(open.blanks + 1) + content;
      open.blanks = 0;
      continue;
    }
    open = undefined;
    const place = { file, line: index + 1 };
    const [headerEnd, delimiter] = [content.lastIndexOf(']'), content.search(/[=:]/)];
    if (content.startsWith('[') && headerEnd > 1) {
      const name = content.slice(1, headerEnd);
      section = name === defaults.name ? defaults : (sections.get(name) ?? newSection(name, place));
      if (section !== defaults) sections.set(name, section);
    } else if (section && delimiter > 0) {
      const key = content.slice(0, delimiter).trimEnd();
      const entry = { ...place, section: section.name, key, raw: content.slice(delimiter + 1).trimStart() };
      section.entries.set(key, entry);
      open = { entry, indent, blanks: 0 };
    } else {
      (section ?? defaults).unreadable.push(place);
    }
  }
}
