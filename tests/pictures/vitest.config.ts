import { defineConfig } from 'vitest/config';
import tests from '../vitest.config.ts';

/** The pictures are made with the tests' own server and browser, but never by `npm test`. */
export default defineConfig({
  root: tests.root,
  test: {
    include: ['tests/pictures/pictures.ts'],
    globalSetup: 'tests/support/setup/build.ts',
    testTimeout: 180_000,
  },
});
