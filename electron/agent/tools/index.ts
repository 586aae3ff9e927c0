import { bash } from './bash';
import { computer } from './computer';
import { editor } from './editor';
import type { Tool } from './tool';

/** Every tool that the model is offered, in the order of the request's `tools`. */
export const TOOLS: readonly Tool[] = [computer, bash, editor];
