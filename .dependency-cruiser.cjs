const core = '^packages/core/src';

// Lowest first. Each may import only those before it.
const layers = [
  'base',
  'model',
  'store',
  'cloud',
  'providers',
  'config',
  'ssh',
  'schedulers',
  'engine',
  'features',
  'app',
];

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...layers.map((layer, index) =>
      forbid(
        `${layer}-imports-only-lower-layers`,
        { path: `${core}/${layer}/` },
        { path: `${core}/`, pathNot: `${core}/(${layers.slice(0, index + 1).join('|')})/` },
      ),
    ),
    forbid(
      'folder-is-no-layer',
      { path: `${core}/` },
      { path: `${core}/[^/]+/`, pathNot: `${core}/(${layers.join('|')})/` },
    ),
    forbid(
      'providers-only-through-their-registry',
      { pathNot: `${core}/providers/` },
      { path: `${core}/providers/`, pathNot: `${core}/providers/registry\\.ts$` },
    ),
    forbid(
      'another-feature-only-through-its-index',
      { path: `${core}/features/([^/]+)/` },
      { path: `${core}/features/`, pathNot: `${core}/features/($1/|[^/]+/index\\.ts$)` },
    ),
    {
      ...forbid(
        'no-circle-of-features',
        { path: `${core}/features/[^/]+$` },
        { path: `${core}/features/[^/]+$`, circular: true },
      ),
      scope: 'folder',
    },
  ],
  options: {
    // TypeScript 7 has no compiler API.
    parser: 'swc',
    includeOnly: core,
    exclude: '\\.test\\.ts$',
  },
};
