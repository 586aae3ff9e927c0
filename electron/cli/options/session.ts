import type { Command } from 'commander';
import {
  addBaseUrlOption,
  addBudgetOptions,
  addEngineOptions,
  addFormatOptions,
  addRuleOptions,
} from './common';
import { addRequirementOptions } from './requirements';

/** The groups of flags that both a run and a fork take. */
export function addSessionOptions(command: Command): Command {
  for (const add of [
    addEngineOptions,
    addBudgetOptions,
    addFormatOptions,
    addRuleOptions,
    addBaseUrlOption,
    addRequirementOptions,
  ])
    add(command);
  return command;
}
