import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { NO_CLOUD_IDENTITY } from './support/no-cloud-identity.ts';

const OWN_VARIABLES =
  /^((ANTHROPIC|AWS|GOOGLE|GCLOUD|GCE|CLOUD_ML|CLOUDSDK)_.*|AFTERIMAGE_(HOME|KEEP_IMAGES|PROVIDER))$/i;

// A developer's own key, endpoint and sessions must never reach a test or a process that it starts.
for (const name of Object.keys(process.env)) {
  if (OWN_VARIABLES.test(name)) delete process.env[name];
}
// Nor may the clouds' SDKs look for credentials on a metadata server or in the developer's files.
Object.assign(process.env, NO_CLOUD_IDENTITY);

export default defineConfig({
  root: fileURLToPath(new URL('..', import.meta.url)),
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['tests/unit/**/*.test.{ts,tsx}'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['tests/{integration,e2e}/**/*.test.ts'],
          globalSetup: 'tests/support/build.ts',
          // Containers and browsers that share two cores time each other out.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          expect: { poll: { timeout: 20_000 } },
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
