import { test } from 'node:test';
import { demoConfig, Sandbox } from '../support/sandbox.ts';
import { keys, Terminal } from '../support/terminal.ts';

test('at 80x24, ! leads to each problem, and its keys to the cause', async (t) => {
  const cloud = 'fail_nodes: compute044, down_nodes: [compute030], full_nodes: [login001], silent_nodes: [compute041]';
  const user = new Sandbox(t, demoConfig({ cloud, compute: 'count: 45, drain: slurm, tags: {team: vision}' }));
  await user.run('up lab --yes', 1);
  await user.run('set lab/compute002 --tag team=speech --yes');
  const terminal = new Terminal(user, '', { columns: 80, rows: 24 });
  await terminal.see(/! 4 problems/, /▸ compute/);
  const steps: [string, ...RegExp[]][] = [
    ['!', /› +login001 +▣ disk full +\/ is 100% full/, /Problem 1 of 4/],
    ['!', /› +compute030 +▼ down/, /Down in its scheduler/, /w doctor +F repair +L syslog/],
    ['w', /─ doctor lab\/compute030/, /compute030: scheduler broken/],
    [keys.esc, /q quit/],
    ['!', /› +compute041 +◇ silent/],
    ['F', /restart|reboot/i, /Go ahead/],
    ['n', /Nothing was changed/],
    ['!', /› +compute044 +✗ failed/, /Press w to find the cause, C for its console or F to repair it/],
    ['C', /─ console lab\/compute044/, /Kernel panic/],
    [keys.esc, /q quit/],
    ['/team=speech\r', /▾ compute.*\n.*› +compute002.*\n│ +│/],
    [
      'd',
      /market +on-demand/,
      /price +~[\d.]+ USD\/h/,
      /use +[▁-▇]+ cpu/,
      /jobs +\w/,
      /image +ubuntu/,
      /tags +team=speech/,
    ],
    [keys.esc, /q quit/],
    [keys.esc, /compute003/],
    ['/small\r', /login001.*\n│ +│/],
    ['m', /✗ failed +up lab/],
    ['G', /› \w+ +✗ failed +up lab/],
    [keys.enter, /─ logs \w+/, /compute044: /, /\d+ above/],
  ];
  for (const [input, ...expected] of steps) await terminal.press(input, ...expected);
});
