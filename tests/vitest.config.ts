import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// A developer's own key, endpoint and sessions must never reach a test or a process that it starts.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_.*|AFTERIMAGE_(HOME|KEEP_IMAGES))$/.test(name)) delete process.env[name];
}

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
