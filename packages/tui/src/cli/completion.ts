import { paragraph } from '@muster/core';
import type { ShellCommand } from './shell.ts';

/** The scripts call `muster __complete LINE`, which prints a candidate on each line, or exits 1 where a file is due. */
export const completionWord = '__complete';

const scripts = new Map(
  Object.entries({
    bash: `_muster() {
  local candidates
  if ! candidates=$("$1" ${completionWord} "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null); then
    compopt -o default
    return
  fi
  COMPREPLY=($candidates)
  if [[ \${#COMPREPLY[@]} == 1 && $COMPREPLY == *[=/] ]]; then compopt -o nospace; fi
}
complete -F _muster muster`,
    zsh: `#compdef muster
_muster() {
  local output
  output=$(\${~words[1]} ${completionWord} "\${(j: :)words[1,CURRENT-1]} $PREFIX" 2>/dev/null) || { _files; return }
  local -a candidates=(\${(f)output})
  compadd -S '' -- \${(M)candidates:#*[=/]}
  compadd -- \${candidates:#*[=/]}
}
if [[ $funcstack[1] == _muster ]]; then _muster; else compdef _muster muster; fi`,
    fish: `function __muster_complete
    muster ${completionWord} (commandline --current-process --cut-at-cursor) 2>/dev/null
    or __fish_complete_path (commandline --current-token)
end
complete --command muster --no-files --arguments '(__muster_complete)'`,
  }),
);

export const completion: ShellCommand = {
  name: 'completion',
  summary: "Print a shell's completion script",
  details:
    'In ~/.bashrc or ~/.zshrc: source <(muster completion bash), or zsh. In config.fish: muster completion fish | source.',
  args: [{ name: 'SHELL', kind: 'text', choices: [...scripts.keys()] }],
  flags: [],
  examples: ['completion bash'],
  async run({ output }, { args: [name = ''] }) {
    const script = scripts.get(name) ?? '';
    return output.report({ json: { script }, lines: paragraph(script), warnings: [], outcome: 'done' });
  },
};
