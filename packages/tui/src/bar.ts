import { type Line, span, type Task } from '@muster/core';

/** A task's progress: what is done, what failed, and the rest. Any failure shows, however small its share. */
export function bar({ done, failed, total }: Omit<Task, 'name'>, width: number, unicode: boolean): Line {
  const [full, broken, empty] = unicode ? ['━', '╍', '─'] : ['=', 'x', '.'];
  const bad = failed > 0 ? Math.max(1, Math.floor((failed / total) * width)) : 0;
  const good =
    total === 0 ? 0 : done + failed === total ? width - bad : Math.min(width - bad, Math.floor((done / total) * width));
  return [
    span(full.repeat(good), 'good'),
    span(broken.repeat(bad), 'bad'),
    span(empty.repeat(width - good - bad), 'faint'),
  ];
}
