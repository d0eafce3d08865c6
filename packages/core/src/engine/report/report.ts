/** What text means, for a front end to colour. */
export type Tone = 'plain' | 'strong' | 'faint' | 'good' | 'busy' | 'bad';

export interface Span {
  text: string;
  tone: Tone;
}

/** One line of output. Its text is printable. */
export type Line = Span[];

/** A command's answer, in a form that any front end can show. */
export interface Report {
  json: object;
  lines: Line[];
  /** What a shell prints in place of `lines`, with its own line ends. */
  verbatim?: string | undefined;
  /** Shown apart from the result, such as on standard error. */
  warnings: string[];
  /** `invalid` blames the user's input, and `failed` anything else. */
  outcome: 'done' | 'partial' | 'failed' | 'invalid';
  /** Of a command that changes things: there is nothing to confirm. */
  isFinal?: boolean;
}

export function textOf(line: Line): string {
  return line.map((span) => span.text).join('');
}
