/** The result of a plan that had nothing to do, once it has. */
export function withoutAlready(result: string): string {
  return result.replace(/ already(?= has )/, ' now').replace(' already ', ' ');
}
