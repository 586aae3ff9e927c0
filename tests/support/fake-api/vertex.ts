/** Vertex AI, and the token service that its credentials are exchanged at. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { faultIn, forward, type GatewayOptions, Refusal, startGateway } from './gateway';
import { betasIn } from './incoming';

const PROJECT = 'made-up-project';
const REGION = 'europe-west1';
const SUBJECT_TOKEN = 'made-up-subject';
const ACCESS_TOKEN = 'made-up-access-token';
const ROUTE =
  /^\/v1\/projects\/([^/]+)\/locations\/([^/]+)\/publishers\/anthropic\/models\/([^/:]+):(rawPredict|streamRawPredict)$/;
const DATED = {
  'claude-opus-4-5@20251101': 'claude-opus-4-5',
  'claude-haiku-4-5@20251001': 'claude-haiku-4-5',
};
const STATUSES = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
};

/** A streaming method wraps its error in a list. */
function googleError(code: number, message: string, streaming: boolean) {
  const body = { error: { code, message, status: STATUSES[code] } };
  return new Refusal(code, streaming ? [body] : body);
}

/** The one kind of Google credentials whose every address can be set. */
function writeCredentials(folder: string, url: string) {
  const [file, path] = [join(folder, 'subject'), join(folder, 'credentials.json')];
  writeFileSync(file, SUBJECT_TOKEN);
  const credentials = {
    type: 'external_account',
    audience: 'made-up-audience',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${url}/token`,
    cloud_resource_manager_url: `${url}/projects/`,
    credential_source: { file },
  };
  writeFileSync(path, JSON.stringify(credentials));
  return path;
}

/** Its credentials are written to `folder`. */
export async function startFakeVertex(
  folder: string,
  { maxBodyBytes = 30_000_000, ...options }: GatewayOptions = {},
) {
  const gateway = await startGateway(options, async ({ path, headers, raw }, response, api) => {
    if (path === '/token') {
      if (new URLSearchParams(raw.toString()).get('subject_token') !== SUBJECT_TOKEN)
        throw new Refusal(400, { error: 'invalid_grant' });
      response.writeHead(200, { 'content-type': 'application/json' });
      return void response.end(
        JSON.stringify({ access_token: ACCESS_TOKEN, token_type: 'Bearer', expires_in: 3600 }),
      );
    }
    const [, project, region, id, method] = ROUTE.exec(decodeURIComponent(path)) ?? [];
    const streaming = method === 'streamRawPredict';
    const refuse = (code, message) => googleError(code, message, streaming);
    if (!id) throw refuse(404, 'The requested URL was not found.');
    if (headers.authorization !== `Bearer ${ACCESS_TOKEN}`)
      throw refuse(401, 'Request had invalid authentication credentials.');
    if (project !== PROJECT) throw refuse(403, `Permission denied on resource project ${project}.`);
    if (raw.length > maxBodyBytes)
      throw refuse(400, `Request payload size exceeds the limit: ${maxBodyBytes} bytes.`);

    const counting = id === 'count-tokens';
    const sent = JSON.parse(raw.toString());
    const name = counting ? sent.model : id;
    if (region !== REGION || !name?.startsWith('claude-') || Object.values(DATED).includes(name))
      throw refuse(
        404,
        `Publisher Model \`${name}\` was not found or your project does not have access to it.`,
      );
    const fault = faultIn(counting ? { ...sent, model: undefined } : sent, [
      'vertex-2023-10-16',
      '2026-10-21',
    ]);
    if (fault)
      throw new Refusal(400, { type: 'error', error: { type: 'invalid_request_error', message: fault } });

    const { anthropic_version: _, ...body } = sent;
    const reply = await forward(
      api,
      `/v1/messages${counting ? '/count_tokens' : ''}`,
      { ...body, model: DATED[name] ?? name },
      betasIn(headers),
    );
    // Access and quota are Google's to refuse. The model's own errors pass through in Anthropic's form.
    if ([401, 403, 404, 429].includes(reply.status))
      throw refuse(reply.status, (await reply.json()).error.message);
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') });
    for await (const chunk of reply.body) response.write(chunk);
    response.end();
  });
  const env = {
    ANTHROPIC_VERTEX_BASE_URL: `${gateway.url}/v1`,
    CLOUD_ML_REGION: REGION,
    GOOGLE_APPLICATION_CREDENTIALS: writeCredentials(folder, gateway.url),
    // Without a project here, Google's library asks a metadata server for one, whatever the switches say.
    GOOGLE_CLOUD_PROJECT: PROJECT,
    GCE_METADATA_HOST: new URL(gateway.url).host,
  };
  return { ...gateway, env };
}
