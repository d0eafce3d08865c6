import type { BuildOptions, Plugin } from 'esbuild';

/** For Node, RxJS offers its CommonJS build, from which esbuild can drop nothing. */
const rxjsAsModules: Plugin = {
  name: 'rxjs-as-modules',
  setup(build) {
    build.onResolve({ filter: /^rxjs$/ }, async ({ resolveDir, kind }) => {
      const { path, errors } = await build.resolve('rxjs/package.json', { resolveDir, kind });
      return { path: path.replace(/package\.json$/, 'dist/esm/index.js'), errors };
    });
  },
};

export const bundling: BuildOptions = {
  bundle: true,
  // Each cloud and front end is a chunk that loads only when it is used.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minify: true,
  // The AWS SDK tells errors apart by their classes' names.
  keepNames: true,
  legalComments: 'linked',
  external: ['fs-native-extensions', 'react-devtools-core'],
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  plugins: [rxjsAsModules],
  logLevel: 'warning',
};

/** For what runs on the demo cloud alone. The SDKs are most of the work of a build. */
export const bundlingWithoutSdks: BuildOptions = {
  ...bundling,
  external: [...(bundling.external ?? []), '@aws-sdk/*', '@smithy/*', '@azure/*', '@azure-rest/*', '@kubernetes/*'],
};
