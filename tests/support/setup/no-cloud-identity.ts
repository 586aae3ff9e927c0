import { fileURLToPath } from 'node:url';

const NO_FILE = fileURLToPath(new URL('no-such-credentials', import.meta.url));

/** With these, the AWS and Google SDKs ask no metadata server and read none of the developer's files. */
export const NO_CLOUD_IDENTITY = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SHARED_CREDENTIALS_FILE: NO_FILE,
  AWS_CONFIG_FILE: NO_FILE,
  METADATA_SERVER_DETECTION: 'none',
  GOOGLE_APPLICATION_CREDENTIALS: NO_FILE,
};
