// What a request says in the place of images. A session's setup records the words that it used.

export { PLACEHOLDER } from '../budget/apis';

/** With recall, the placeholder reads "[image 12 omitted]". */
export const NUMBER_AT = '[image '.length;

export const NO_IMAGES_NOTE =
  'The user has turned images off. No screenshot or zoom will reach you, so taking more does not help. ' +
  'Work through bash and the text editor, or say that the task needs sight.';

// What we tell the model, where a reader of the log has to know the words again.

export const INTERRUPTED = 'Interrupted: this may have taken effect in part. Check before you repeat it.';

/** Stands for the task in the requests of calls by hand, since a request must open with the user's words. */
export const NO_TASK_YET = '(The task would be here.)';

export const FILE_DROPPED = 'The user put a file at';
