import { quote } from 'shlex';

/** Python ends a line at more characters than `\n`. */
const breaksLine = /[\p{Cc}\p{Zl}\p{Zp}]/gu;

/** An inventory in which Ansible takes each value for a Python literal if it is one, and expands its templates. */
export function iniInventory(hosts: ReadonlyMap<string, Record<string, string>>): string {
  const lines = [...hosts].map(([host, vars]) => {
    const pairs = Object.entries(vars).flatMap(([name, value]) =>
      /^[\w.-]+$/.test(name) ? [`${name}=${onOneLine(value)}`] : [],
    );
    return [host, ...pairs].map(quote).join(' ');
  });
  return ['[all]', ...lines, ''].join('\n');
}

function onOneLine(value: string): string {
  const line = /^\s*(\[|\{(?![{%#]))[^]*[\]}]\s*$/.test(value) ? value.replace(/[\t\r\n]+/g, ' ').trim() : value;
  // To Python, `{{ 1 }}` is a set in a set, at which Ansible gives the whole file up.
  if (line.search(breaksLine) < 0 && !line.startsWith('{{')) return line;
  return JSON.stringify(value).replace(breaksLine, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
