import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { expandVariables, interpolate } from './expand.ts';
import { isIni, parseIni } from './ini.ts';

const env = { A: 'one', B_2: '$A %%', EMPTY: '' };

// Null stands for a file, or a value, that Python refuses.
const python = `
import configparser, json, os, sys
cases = json.load(sys.stdin)
os.environ.clear()
os.environ.update(cases['env'])
def value(parser, section, key):
    try: return os.path.expandvars(parser.get(section, key, vars={'given': 'G'}))
    except configparser.InterpolationSyntaxError: return {'lone': True}
    except configparser.InterpolationError: return None
def read(texts):
    parser = configparser.ConfigParser(strict=False)
    parser.optionxform = str
    try:
        for text in texts: parser.read_string(text)
    except configparser.Error: return None
    return [[s, [[k, parser.get(s, k, raw=True), value(parser, s, k)] for k in parser.options(s)]] for s in parser.sections()]
json.dump([read(texts) for texts in cases['files']], sys.stdout)
`;

const word = fc.constantFrom('a', 'A', 'b', 'c', 'a b', 'é', 'x_var_Y');
const space = fc.constantFrom('', '', '', ' ', '  ', '\t', '\u00A0');
const piece = fc.oneof(
  word,
  word.map((name) => `%(${name})s`),
  fc.constantFrom('%%', '%(given)s', '$A', '${B_2}', '$EMPTY', '$UNSET', '${', '$', ' # x', ';', '=', ':', '[z]', ' '),
  fc.constantFrom('v', '"', '\\', '%%(a)s', '%'),
);
const value = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
const header = fc.constantFrom('[s]', '[t/u]', '[S]', '[DEFAULT]', '[ s ]', '[s] # note', '[s]x]');
const setting = fc
  .tuple(space, word, space, fc.constantFrom('=', ':'), space, value, space)
  .map((parts) => parts.join(''));
const line = fc.oneof(
  { arbitrary: setting, weight: 30 },
  { arbitrary: fc.tuple(space, header).map((parts) => parts.join('')), weight: 8 },
  { arbitrary: fc.tuple(setting, value).map(([first, more]) => `${first}\n    ${more}`), weight: 6 },
  { arbitrary: fc.constantFrom('', '  ', '# c', '   ; c = d'), weight: 10 },
  { arbitrary: fc.constantFrom('stray', '[]', '[open', '= 1'), weight: 1 },
);
const file = fc.tuple(header, fc.array(line, { maxLength: 14, size: 'max' })).map((lines) => lines.flat().join('\n'));

test("2,000 generated configs read as they do in Python's configparser", () => {
  const files = fc.sample(fc.array(file, { minLength: 1, maxLength: 2 }), { seed: 10, numRuns: 2000 });
  const input = JSON.stringify({ env, files });
  const answers = JSON.parse(
    execFileSync('python3', ['-X', 'utf8', '-c', python], { input, encoding: 'utf8', maxBuffer: 1e8 }),
  );
  const met = { refused: 0, filled: 0, unresolved: 0, continued: 0 };

  files.forEach((texts, index) => {
    const said = JSON.stringify(texts);
    const { defaults, sections } = parseIni(texts.map((text) => ({ file: 'f', text })));
    const isRefused = [defaults, ...sections.values()].some(({ unreadable }) => unreadable.length > 0);
    assert.equal(isRefused, answers[index] === null, said);
    if (isRefused) met.refused++;
    if (isRefused) return;
    assert.deepEqual(
      [...sections.keys()],
      answers[index].map(([name]) => name),
      said,
    );
    for (const [name, settings] of answers[index]) {
      const own = sections.get(name).entries;
      const entryOf = (key) => own.get(key) ?? defaults.entries.get(key);
      const keys = [...new Set([...own.keys(), ...defaults.entries.keys()])];
      assert.deepEqual(
        keys.map((key) => [key, entryOf(key).raw]),
        settings.map(([key, raw]) => [key, raw]),
        said,
      );
      for (const [, raw, expected] of settings.filter(([, , expected]) => !expected?.lone)) {
        const { text, unresolved } = interpolate(raw, { given: new Map([['given', 'G']]), entryOf, spend: () => {} });
        assert.equal(unresolved === undefined ? expandVariables(text, (key) => env[key]) : null, expected, said);
        if (expected === null) met.unresolved++;
        else if (/%\([abc]\)s/.test(raw)) met.filled++;
        if (raw.includes('\n')) met.continued++;
      }
    }
  });
  for (const [what, count] of Object.entries(met)) assert.ok(count > 50, `only ${count} were ${what}`);
});

test('references nest ten deep, as in Python, and no deeper', () => {
  const chain = (depth) => {
    const entryOf = (key) => ({ raw: Number(key) < depth ? `%(${Number(key) + 1})s` : 'end' });
    return interpolate('%(1)s', { given: new Map(), entryOf, spend: () => {} });
  };
  assert.deepEqual(chain(10), { text: 'end', unresolved: undefined });
  assert.notEqual(chain(11).unresolved, undefined);
});

test('the format is told by the content', () => {
  for (const text of ['# x\n\n[cloud/a]\n', '  [DEFAULT]', 'stray = 1\n[cluster/a]\n']) assert.ok(isIni(text), text);
  for (const text of ['clouds: {}', '[a, b]', 'templates:\n  a:\n    user_data: |\n      [cloud/x]\n'])
    assert.ok(!isIni(text), text);
});
