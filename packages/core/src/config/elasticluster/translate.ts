import { dirname, resolve } from 'node:path';
import { MusterError } from '../../base/errors.ts';
import { withHome } from '../../base/tilde.ts';
import { type IniSource, parseIni } from '../../cloud/config/ini.ts';
import { problemAt, IniTranslation } from '../../cloud/config/ini-translation.ts';
import { type Mapping, originOf, plain } from '../../cloud/config/ini-value.ts';
import { Stanza, unreadableLine } from '../../cloud/config/stanza.ts';
import { type Config, emptyConfig, formatProblem, type Problem } from '../../model/config.ts';
import { builtIn } from '../built-in.ts';
import { readDocument } from '../document.ts';
import type { KeyProblem } from '../section.ts';
import { translateCloud } from './cloud.ts';
import { type CloudUse, translateCluster } from './cluster.ts';
import { type Sections, sortSections } from './sections.ts';

/**
 * Turns ElastiCluster's files into the document that a YAML config is, and reads that. So the two formats cannot
 * differ in what they mean. Never throws: whatever is wrong is among the result's problems.
 */
export function parseElasticluster(sources: readonly IniSource[], file: string, env: NodeJS.ProcessEnv): Config {
  const translation = new IniTranslation(parseIni(sources), env);
  const { defaults } = translation.ini;
  // A default belongs to every section, so nothing can be trusted.
  if (defaults.unreadable.length > 0)
    return emptyConfig(
      file,
      defaults.unreadable
        .slice(0, 20)
        .map((place) => ({ ...place, path: [], message: `${unreadableLine} Every setting needs a header above it.` })),
    );
  try {
    return translate(translation, file);
  } catch (error) {
    if (error instanceof MusterError) return emptyConfig(file, [{ file, line: 1, path: [], message: error.message }]);
    throw error;
  }
}

function translate(translation: IniTranslation, file: string): Config {
  const defaults = new Stanza(translation, translation.ini.defaults, []);
  findPlaybooks(translation, defaults);
  const sections = sortSections(translation);
  const draft = draftOf(translation, sections);
  const { keyProblems, providerProblems, ...read } = readDocument(plain(draft), dirname(file), { lenient: true });

  const locate = ({ path, message }: KeyProblem): Problem => {
    const [type, name = '', , pool = ''] = path;
    const section = (type === 'clouds' ? sections.cloud : sections.cluster).get(name);
    const spot = originOf(draft, path) ?? originOf(draft, ['templates', name, 'pools', pool, 'count']) ?? section;
    if (spot) return problemAt(spot, path, message);
    return { file, line: 1, path: [], message: 'There is no cloud that Muster can use. Add a [cloud/NAME] section.' };
  };
  const problems = [...translation.problems, ...keyProblems.map(locate)].map(saysWhatIsDropped);
  // A default may be meant for the very sections that were dropped.
  if (problems.length === 0) defaults.close();
  const isSaid = new Set(problems.map(({ file, line }) => `${line} ${file}`));
  const warnings = [
    ...translation.warnings.filter(({ file, line, path }) => path.length > 0 || !isSaid.has(`${line} ${file}`)),
    ...providerProblems.map(({ path, message }) => locate({ path, message: `\`up\` will refuse this. ${message}` })),
  ];
  const sound = (names: readonly { name: string }[], all: Mapping): Mapping =>
    Object.fromEntries(names.map(({ name }) => [name, all[name]]));
  const kept = {
    ...draft,
    clouds: sound(read.clouds, draft.clouds),
    templates: sound(read.templates, draft.templates),
  };
  return {
    ...emptyConfig(file, inOrder(problems)),
    ...read,
    secrets: translation.secrets,
    warnings: inOrder(warnings),
    conversion: { document: plain(kept) ?? {}, handovers: [...translation.handovers] },
  };
}

function findPlaybooks(translation: IniTranslation, defaults: Stanza): void {
  const { ELASTICLUSTER_PLAYBOOKS: named, elasticluster_playbooks: lowerCase } = translation.env;
  const written = defaults.path('elasticluster_playbooks')?.value;
  const folder = named || lowerCase || written;
  translation.playbooks = folder ? resolve(withHome(folder)) : undefined;
  for (const name of ['elasticluster_playbooks', 'ansible_pb_dir'])
    translation.given.set(name, translation.playbooks ?? builtIn(''));
}

function draftOf(translation: IniTranslation, sections: Sections): Mapping & { clouds: Mapping; templates: Mapping } {
  const clouds = [...sections.cloud].map(([name, section]) => ({
    name,
    ...translateCloud(translation, name, section),
  }));
  const uses = new Map<string, CloudUse>(clouds.map(({ name, use }) => [name, use]));
  const templates = [...sections.cluster].map((named) => [
    named[0],
    translateCluster(translation, named, sections, uses),
  ]);
  const storage = sections.storage && new Stanza(translation, sections.storage, []);
  const storagePath = storage?.path('storage_path');
  storage?.idle({
    storage_type: "Muster has its own store, and can adopt from both ElastiCluster's YAML and its JSON files",
  });
  storage?.close();
  return {
    clouds: Object.fromEntries(clouds.map(({ name, keys }) => [name, keys])),
    templates: Object.fromEntries(templates),
    elasticluster: { storage: storagePath },
  };
}

function saysWhatIsDropped(problem: Problem): Problem {
  const [type, name] = problem.path;
  return type === 'templates' ? { ...problem, message: `${problem.message} The cluster ${name} is ignored.` } : problem;
}

/** Each kind of node reads its cluster's settings again, and finds the same. */
function inOrder(problems: readonly Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [`${problem.path[1]} ${formatProblem(problem)}`, problem]));
  return [...distinct.values()].toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}
