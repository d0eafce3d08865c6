import { suggest } from '../base/suggest.ts';
import { pathFrom } from '../cloud/config/paths.ts';
import { text } from '../cloud/config/values.ts';
import type { Config } from '../model/config.ts';
import { labels } from '../model/names.ts';
import type { Cloud } from '../model/template.ts';
import { providerNames, providers } from '../providers/registry.ts';
import { readPrices } from './prices.ts';
import { type Complaint, Section } from './section.ts';
import { readSlack, readTemplateChannel } from './slack.ts';
import { readTemplate, type Surroundings } from './template.ts';

export interface Read extends Pick<Config, 'clouds' | 'templates' | 'slack' | 'elasticlusterStorage'> {
  complaints: Complaint[];
  /** If it was read leniently: what a provider would refuse in the templates, which are kept all the same. */
  objections: Complaint[];
}

/** Reads a config's keys and values, whichever format they came in. Relative paths start from `folder`. */
export function readDocument(document: unknown, folder: string, { lenient = false } = {}): Read {
  const complaints: Complaint[] = [];
  const objections: Complaint[] = [];
  const root = new Section(document, [], complaints);
  const surroundings: Surroundings = { clouds: new Map(), folder, objections: lenient ? objections : undefined };
  const clouds = root.section('clouds').named(labels, (name, entry) => readCloud(name, entry, surroundings));
  if (surroundings.clouds.size === 0) root.missing('clouds', '{rehearsal: {provider: demo}}');
  const channels = new Map<string, string>();
  const templates = root.section('templates').named(labels, (name, entry) => {
    const channel = readTemplateChannel(entry.section('slack'));
    if (channel !== undefined) channels.set(name, channel);
    return readTemplate(name, entry, surroundings);
  });
  const slack = readSlack(root.section('slack'), channels);
  const elasticluster = root.section('elasticluster');
  const elasticlusterStorage = elasticluster.optional('storage', pathFrom(folder)) ?? null;
  elasticluster.close();
  root.close();
  return { clouds, templates, slack, elasticlusterStorage, complaints, objections };
}

function readCloud(name: string, section: Section, { clouds }: Surroundings): Cloud | undefined {
  const providerName = section.required('provider', text, 'aws');
  const provider = providers.find((candidate) => candidate.name === providerName);
  if (providerName !== undefined && !provider) {
    section.complain(
      ['provider'],
      `There is no provider named ${providerName}. ${suggest(providerName, providerNames)}`,
    );
  }
  const settings = section.settings(provider?.cloudKeys ?? {});
  const prices = readPrices(section);
  if (provider) section.close();
  clouds.set(name, { provider, sound: !section.faulty });
  return provider && { name, provider: provider.name, settings, ...(prices && { prices }) };
}
