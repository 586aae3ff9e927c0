// What we tell the model, where a reader of the log has to know the words again.

export const INTERRUPTED = 'Interrupted: this may have taken effect in part. Check before you repeat it.';

export const FILE_DROPPED = 'The user put a file at';
