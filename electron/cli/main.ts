#!/usr/bin/env node
import { CommanderError } from 'commander';
import { InputError, messageOf } from '#shared/errors';
import { EXIT, note } from './output';
import { createProgram } from './program';

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else {
    note(`error: ${messageOf(error)}`);
    process.exitCode = error instanceof InputError ? EXIT.usage : EXIT.failed;
  }
}
