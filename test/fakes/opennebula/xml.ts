import sax from 'sax';

// The stand-in shares no library for XML-RPC or templates with the provider, so that they cannot agree on a mistake.

export interface Node {
  name: string;
  text: string;
  children: Node[];
}

function parse(xml: string): Node {
  const path: Node[] = [{ name: '', text: '', children: [] }];
  const parser = sax.parser(true);
  Object.assign(parser, {
    onopentag({ name }: { name: string }) {
      const node = { name, text: '', children: [] };
      path.at(-1)!.children.push(node);
      path.push(node);
    },
    onclosetag: () => path.pop(),
    ontext: (text: string) => (path.at(-1)!.text += text),
    oncdata: (text: string) => (path.at(-1)!.text += text),
    onerror(error: Error) {
      throw error;
    },
  });
  parser.write(xml).close();
  return path[0].children[0];
}

export type Argument = string | number | boolean;

export function readCall(xml: string): { action: string; args: Argument[] } {
  const [name, params] = parse(xml).children;
  const args = params.children.map(({ children: [value] }) => {
    const { name: type, text } = value.children[0] ?? { ...value, name: 'string' };
    return type === 'string' ? text : type === 'boolean' ? text === '1' : Number(text);
  });
  return { action: name.text, args };
}

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function valueOf(value: Argument): string {
  if (typeof value === 'string') return `<value><string>${escaped(value)}</string></value>`;
  return typeof value === 'number' ? `<value><i4>${value}</i4></value>` : `<value><boolean>${+value}</boolean></value>`;
}

const response = (body: string) =>
  `<?xml version="1.0" encoding="UTF-8"?>\r\n<methodResponse>\r\n${body}\r\n</methodResponse>\r\n`;

export const writeReply = (values: Argument[]) =>
  response(
    `<params>\r\n<param><value><array><data>\r\n${values.map(valueOf).join('\r\n')}\r\n</data></array></value></param>\r\n</params>`,
  );

export const writeFault = (code: number, message: string) =>
  response(
    `<fault><value><struct><member><name>faultCode</name>${valueOf(code)}</member><member><name>faultString</name>${valueOf(message)}</member></struct></value></fault>`,
  );

export type Vector = Record<string, string>;
/** Each name has all of its attributes: texts, or vectors. */
export type Template = Record<string, any[]>;

/** As oned does: names become capitals, values are trimmed, and empty ones are dropped. Only the XML form is read. */
export function readTemplate(xml: string): Template {
  const template: Template = {};
  for (const { name, text, children } of xml ? parse(xml).children : []) {
    const pairs = children.filter((child) => child.text).map((child) => [child.name.toUpperCase(), child.text.trim()]);
    if (pairs.length > 0 || text)
      (template[name.toUpperCase()] ??= []).push(pairs.length > 0 ? Object.fromEntries(pairs) : text.trim());
  }
  return template;
}

/** Sorted, and with each value in a CDATA section that nothing escapes. */
export function templateXml(template: Record<string, unknown>): string {
  return Object.keys(template)
    .toSorted()
    .flatMap((name) =>
      [template[name]]
        .flat()
        .map(
          (value: any) =>
            `<${name}>${typeof value === 'object' ? templateXml(value) : `<![CDATA[${value}]]>`}</${name}>`,
        ),
    )
    .join('');
}

/** Elements in the order given. A text is XML already. */
export function fields(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('');
}
