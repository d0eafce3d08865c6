import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatProblem } from '../model/config.ts';
import { parseConfig } from './parse.ts';

const pools = `{
  login: {count: 1, size: small, volumes: {disk: {size: 1, mount: /srv/disk}}},
  compute: {count: 1, size: small}}`;

function read(filesystems: string, rest = `pools: ${pools}`, cloud = 'provider: demo') {
  const lab = `{cloud: sim, image: i, ${rest}, filesystems: ${filesystems}}`.replaceAll('\n', '');
  const { templates, problems } = parseConfig(`clouds: {sim: {${cloud}}}\ntemplates: {lab: ${lab}}`, 'm.yaml');
  return { filesystems: templates[0]?.filesystems, problems: problems.map(formatProblem).join('\n') };
}

test("an NFS server's export is read with its pools and options", () => {
  const keys = 'mount: /a//b/, pools: login, read_only: true, options: [noatime, "vers=3,nolock"]';
  for (const server of ['10.0.0.5', 'nas.example.org', '[fd00::5]'])
    assert.deepEqual(read(`{old: {nfs: "${server}:/export/x/", ${keys}}}`), {
      problems: '',
      filesystems: [
        {
          name: 'old',
          mount: '/a/b',
          pools: ['login'],
          readOnly: true,
          options: ['noatime', 'vers=3', 'nolock'],
          origin: { kind: 'nfs', server, path: '/export/x' },
        },
      ],
    });
  assert.deepEqual(read('{}'), { filesystems: undefined, problems: '' });
});

test('pools that share no node may use one path', () => {
  const on = (pool: string): string => `{mount: /x, nfs: "h:/", pools: [${pool}]}`;
  assert.equal(read(`{a: ${on('login')}, b: ${on('compute')}}`).problems, '');
  assert.equal(read('{a: {mount: /srv, nfs: "h:/", pools: [compute]}}').problems, '');
});

test('a mistake in a file system is named, and drops its template', () => {
  const many = Array.from({ length: 17 }, (_, index) => `f${index}: {mount: /f${index}, nfs: "h:/"}`);
  const exports = [
    'nfs://nas/export',
    'h',
    '/export',
    'h:export',
    '-o:/x',
    'h:/a b',
    'h:/$(x)',
    'h;x:/a',
    '10.0.0.256:/a',
    '[h]:/a',
  ];
  const options = ['a b', 'a=`x`', '-v', 'a,', 'a#', 'bind', 'remount'];
  const cases: [string, RegExp][] = [
    ['{a: {}}', /a\.mount.*missing/],
    ['{a: {mount: /etc/x}}', /a\.mount.*system's own/],
    ['{a: {mount: /x, nfs: }}', /a\.nfs.*empty/],
    ['{a: {mount: /x, nfs: "h:/", lustre: fs-1}}', /not both/],
    ['{a: {mount: /x, nfs: "h:/", size: 5}}', /a\.size.*Muster makes/],
    ['{a: {mount: /x, lustre: "fs 1"}}', /a\.lustre.*id/],
    ['{a: {mount: /x, pools: [logn]}}', /no pool named logn.*login/],
    ['{a: {mount: /x, pools: []}}', /list is empty/],
    ['{a: {mount: /x, readonly: true}}', /read_only/],
    ['{a: {mount: /x, options: [ro]}}', /read_only: true/],
    ['{a: {mount: /x}, b: {mount: /x/, pools: compute}}', /b\.mount.*compute has the file system a at \/x too/],
    ['{a: {mount: /x/y}, b: {mount: /x}}', /b\.mount.*inside another/],
    ['{a: {mount: /srv/disk/in}}', /login has the volume disk at \/srv\/disk/],
    ['{a: {mount: /home}}', /lock Muster out/],
    ['{login001-disk: {mount: /x}}', /name of a node's volume/],
    [`{${many.join()}}`, /at most 16/],
    ...exports.map((text): [string, RegExp] => [`{a: {mount: /x, nfs: "${text}"}}`, /a\.nfs.*not an NFS export/]),
    ...options.map((text): [string, RegExp] => [`{a: {mount: /x, options: ["${text}"]}}`, /a\.options.*not an option/]),
  ];
  for (const [text, pattern] of cases) {
    const { filesystems, problems } = read(text);
    assert.match(problems, pattern, text);
    assert.equal(filesystems, undefined, text);
  }
});

test('nothing is mounted below a /home that the built-in roles share', () => {
  const below = '{a: {mount: /home/projects, nfs: "h:/"}}';
  const slurm = 'pools: {login: {count: 1, size: small, groups: [slurm_master]}}';
  assert.match(read(below, slurm).problems, /built-in roles share \/home/);
  assert.equal(read(below, `${slurm}, vars: {home_shared: false}`).problems, '');
  assert.equal(read(below).problems, '');
});

test('a real cloud needs a login to mount with', () => {
  const { problems } = read('{a: {mount: /x, nfs: "h:/"}}', undefined, 'provider: aws, region: eu-west-1');
  assert.match(problems, /login.*mounts file systems over SSH/);
});
