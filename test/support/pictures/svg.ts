import type { Terminal } from '../terminal.ts';

/** The ground, the text, and the terminal's colours from red to cyan. */
const themes = {
  dark: {
    ground: '#14161c',
    text: '#d8dce5',
    grey: '#596072',
    colours: ['#f2697a', '#7ecb8f', '#e5c07b', '#6ea8fe', '#c896f0', '#5fc7d4'],
  },
  light: {
    ground: '#ffffff',
    text: '#24292f',
    grey: '#8c959f',
    colours: ['#cf222e', '#1a7f37', '#9a6700', '#0969da', '#8250df', '#1b7c83'],
  },
};

const [cellWidth, cellHeight, margin] = [8.4, 17, 14];

/** A picture of what a terminal shows now, cell by cell. */
export function toSvg({ emulator }: Terminal, theme = themes.dark): string {
  const colourOf = (index: number) => theme.colours[index - 1] ?? theme.grey;
  const [grounds, texts] = [[] as string[], [] as string[]];
  for (let row = 0; row < emulator.rows; row++) {
    const runs: { column: number; length: number; text: string; fill: string; ground?: string; style: string }[] = [];
    for (let column = 0; column < emulator.cols; column++) {
      const cell = emulator.buffer.active.getLine(row)!.getCell(column)!;
      let fill = cell.isFgDefault() ? theme.text : colourOf(cell.getFgColor());
      let ground = cell.isBgDefault() ? undefined : colourOf(cell.getBgColor());
      if (cell.isInverse()) [fill, ground] = [ground ?? theme.ground, fill];
      const style = `${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".55"' : ''}`;
      const text = cell.getChars() || ' ';
      const last = runs.at(-1);
      if (last?.fill === fill && last.ground === ground && last.style === style)
        Object.assign(last, { length: last.length + 1, text: last.text + text });
      else runs.push({ column, length: 1, text, fill, ground, style });
    }
    const y = margin + row * cellHeight;
    const x = (column: number) => (margin + column * cellWidth).toFixed(1);
    for (const { column, length, text, fill, ground, style } of runs) {
      if (ground)
        grounds.push(
          `<rect x="${x(column)}" y="${y}" width="${(length * cellWidth).toFixed(1)}" height="${cellHeight}" fill="${ground}"/>`,
        );
      // Each word is placed by itself, so that the columns hold in whichever font the reader has.
      for (const { 0: word, index } of text.matchAll(/\S+/g)) {
        const content = word.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
        const stretch = word.length > 3 ? ` textLength="${(word.length * cellWidth).toFixed(1)}"` : '';
        texts.push(`<text x="${x(column + index)}" y="${y + 13}" fill="${fill}"${style}${stretch}>${content}</text>`);
      }
    }
  }
  const size = `width="${Math.round(emulator.cols * cellWidth) + 2 * margin}" height="${emulator.rows * cellHeight + 2 * margin}"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13.95">`;
  return [head, `<rect ${size} rx="8" fill="${theme.ground}"/>`, ...grounds, ...texts, '</svg>\n'].join('\n');
}
