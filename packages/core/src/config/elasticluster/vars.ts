import { soleVariable } from '../../cloud/config/expand.ts';
import type { IniTranslation } from '../../cloud/config/ini-translation.ts';
import type { IniValue } from '../../cloud/config/ini-value.ts';
import type { Stanza } from '../../cloud/config/stanza.ts';
import { holdsSecret } from '../../model/secrets.ts';

export function isVarKey(key: string): boolean {
  return key.includes('_var_');
}

/** The settings whose keys start with `prefix`, by the rest of their keys. */
export function settingsUnder(stanza: Stanza, prefix: string): [string, IniValue][] {
  return stanza.keys().flatMap((key): [string, IniValue][] => {
    const setting = key.startsWith(prefix) && key !== prefix ? stanza.text(key) : undefined;
    return setting ? [[key.slice(prefix.length), setting]] : [];
  });
}

/** The cluster's section goes before the setup's, and within each a kind's variable before a global one. */
export function varsOf(kind: string, setup: Stanza, cluster: Stanza): Map<string, IniValue> {
  return new Map(
    [setup, cluster].flatMap((stanza) => ['global', kind].flatMap((of) => settingsUnder(stanza, `${of}_var_`))),
  );
}

const urlWithPassword = /:\/\/[^\s/:@]{0,256}:[^\s/@]{1,1024}@/;

/** By its own name, by that of anything that was filled into it, or by its shape. */
export function isSecret(name: string, { value, sources }: IniValue): boolean {
  return [name, ...sources].some((key) => holdsSecret(key, value)) || urlWithPassword.test(value);
}

/** Keeps a value out of the template, and returns the name of the environment variable that stands for it. */
export function setAside({ secrets, handovers }: IniTranslation, setting: IniValue): IniValue {
  const { section, key, raw } = setting.entry;
  let name = soleVariable(raw);
  if (name === undefined || !/^[A-Za-z_]/.test(name)) {
    name = `MUSTER_${section}_${key}`.toUpperCase().replace(/\W/g, '_');
    while ((secrets.variables.get(name) ?? setting.value) !== setting.value) name += '_';
    secrets.variables.set(name, setting.value);
  }
  handovers.add(`${name}, for ${key} of [${section}]`);
  return setting.as(name);
}
