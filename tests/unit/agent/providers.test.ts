import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { warningsFor } from '#shared/findings/warnings';
import { Preview } from '#shared/forecast/preview';
import { modelIds, modelOf } from '#shared/models/models';
import { PROVIDERS, Provider } from '#shared/models/providers';
import { brief } from '../../../electron/agent/loop';
import { storePicture } from '../../../electron/agent/pictures';
import { isAccountTrouble } from '../../../electron/claude/api-errors';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { saveSettings } from '../../../electron/store/settings';
import { converseOn } from '../../support/clouds';
import { computer, imagesIn } from '../../support/fake-api';
import { BEDROCK_TOKEN } from '../../support/fake-api/bedrock';
import { createService } from '../../support/service';
import { NO_CLOUD_IDENTITY } from '../../support/setup/no-cloud-identity';

/** Bedrock counts tokens for no newer model. */
const COUNTABLE = 'claude-opus-4-7';
const look = { thinking: 'Let me see.', calls: [computer('screenshot')] };
const looking = { script: () => look };
const requestsTo = (cloud) => cloud.arrivals.filter(({ path }) => path !== '/token');
const bodiesAt = (cloud) => requestsTo(cloud).map(({ raw }) => JSON.parse(raw));
const failureOf = (talk) => talk.ask().catch((error) => error);
const lastWarnings = ({ conversation, model }) => warningsFor(new Preview(conversation, model).asSent.at(-1));

/** Answers with noise, which PNG cannot shrink: about 5.3 bytes of base64 a pixel. */
async function answerWithNoise({ journal, conversation }, width, height) {
  const image = await storePicture(journal, {
    kind: 'zoom',
    frame: { width, height, pixels: randomBytes(width * height * 4) },
  });
  journal.append({ type: 'result', call: conversation.openSteps[0].call.id, parts: [image], isError: false });
  return image.ref;
}

it.each([
  [{ keep: 0 }, [0, 0, 0, 0, 0, 0]],
  [{ keep: 2 }, [0, 1, 2, 2, 2, 2]],
  [{ keep: 3, batch: 2 }, [0, 1, 2, 3, 2, 3]],
  [{ keep: 'all' }, [0, 1, 2, 3, 4, 5]],
])('sends the same images to all three providers at %j', async (budget, counts) => {
  const sent = {};
  for (const provider of Provider.options) {
    const { exchange, api, cloud } = await converseOn(provider, looking, budget);
    await exchange(6);
    sent[provider] = (cloud ? bodiesAt(cloud) : api.received.map(({ body }) => body)).map(imagesIn);
  }
  expect(sent.anthropic.map((images) => images.length)).toEqual(counts);
  expect(sent.bedrock).toEqual(sent.anthropic);
  expect(sent.vertex).toEqual(sent.anthropic);
});

it.each([
  ['bedrock', 'claude-sonnet-5-5', 'global.anthropic.claude-sonnet-5-5', 'computer_20251124'],
  ['bedrock', 'claude-sonnet-5-6', 'global.anthropic.claude-sonnet-5-6', 'computer_toolset_20260801'],
  ['bedrock', 'claude-haiku-4-5', 'global.anthropic.claude-haiku-4-5-20251001-v1:0', 'computer_20250124'],
  ['bedrock', 'eu.anthropic.claude-opus-4-6-v1', 'eu.anthropic.claude-opus-4-6-v1', 'computer_20251124'],
  ['bedrock', 'claude-new-9', 'global.anthropic.claude-new-9', 'computer_20251124'],
  ['vertex', 'claude-new-9', 'claude-new-9', 'computer_toolset_20260801'],
  ['vertex', 'claude-sonnet-5-5', 'claude-sonnet-5-5', 'computer_toolset_20260801'],
  ['vertex', 'claude-opus-4-5-20251101', 'claude-opus-4-5@20251101', 'computer_20251124'],
  ['vertex', 'claude-opus-4-5@20251101', 'claude-opus-4-5@20251101', 'computer_20251124'],
])('on %s, knows %s as %s with %s', (provider, model, id, computerTool) => {
  expect(modelOf({ provider, model })).toMatchObject({ id, computerTool });
});

describe.each([
  ['bedrock', 'Amazon Bedrock'],
  ['vertex', 'Vertex AI'],
])('%s', (provider, name) => {
  it('takes a turn with every model in the table', async () => {
    for (const model of modelIds({})) {
      const { exchange, cloud } = await converseOn(provider, looking, { model });
      await exchange(2);
      expect(
        cloud.received.map(({ status }) => status),
        model,
      ).toEqual([200, 200]);
    }
  });

  it("never gets Anthropic's key, and Anthropic gets nothing", async () => {
    const { exchange, api, cloud } = await converseOn(provider, looking);
    vi.stubEnv('ANTHROPIC_AUTH_TOKEN', api.key);
    await exchange(2);
    expect(requestsTo(cloud)).toHaveLength(2);
    for (const { headers, raw } of cloud.arrivals)
      expect(JSON.stringify(headers) + raw).not.toContain(api.key);
    expect(api.received).toEqual([]);
  });

  it('gets bodies within the reserve of the counted bytes, which rebuild and can be counted', async () => {
    const { exchange, cloud, conversation, home, journal, keys } = await converseOn(provider, looking, {
      model: COUNTABLE,
      keep: 2,
      serverClearing: true,
    });
    await exchange(4);
    for (const [index, { raw }] of requestsTo(cloud).entries())
      expect(Math.abs(raw.length - conversation.turns[index].request.bytes)).toBeLessThan(
        PROVIDERS[provider].reservedBytes,
      );
    await journal.close();
    const stored = await StoredSession.read(`${home.sessions}/${journal.header.id}`, {});
    const request = await stored.rebuild(stored.turn());
    expect(request.warnings).toEqual([]);
    expect(await keys.claude(stored.model).countTokens(request)).toBeGreaterThan(500);
  });

  it("gets its session's Ask again and Count tokens, whatever the settings choose", async () => {
    const { exchange, home, journal, cloud, api } = await converseOn(provider, looking, { model: COUNTABLE });
    await exchange(2);
    vi.stubEnv('DOCKER_HOST', `unix://${home.root}/no-engine.sock`);
    const { handlers, dispose } = (await createService(home)).connect(() => {});
    onTestFinished(dispose);
    const params = { session: journal.header.id, turn: 2 };
    await handlers.askAgain(params);
    await handlers.countTokens(params);
    const [, sent, again, counted] = requestsTo(cloud);
    expect(again.raw).toEqual(sent.raw);
    expect(counted.path).toContain('count-tokens');
    expect(api.received).toEqual([]);
  });

  it('writes the summary, and gets the requests that go on from it', async () => {
    const script = [look, look, { text: 'Two looks.' }, look];
    const { journal, run, api, cloud, exchange, ask } = await converseOn(provider, { script });
    await exchange(2);
    journal.append({ type: 'summary_requested' });
    await brief(run);
    await ask();
    expect(cloud.received.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(cloud.received[3].body.messages).toMatchObject([
      { content: [{ text: expect.stringMatching(/Two looks\.$/) }] },
    ]);
    expect(api.received).toEqual([]);
  });

  it('is sent fewer images than N before its body limit is reached', async () => {
    const talk = await converseOn(provider, looking, { keep: 'all' });
    const fitting = { bedrock: 4, vertex: 6 }[provider];
    await talk.ask();
    for (let turn = 0; turn <= fitting; turn++) {
      await answerWithNoise(talk, 1100, 800);
      await talk.ask();
    }
    expect(talk.cloud.received.map(({ status }) => status)).toEqual(Array(fitting + 2).fill(200));
    expect(requestsTo(talk.cloud)).toHaveLength(fitting + 2);
    expect(imagesIn(talk.cloud.received.at(-1).body)).toHaveLength(fitting);
    expect(lastWarnings(talk)).toContainEqual({
      label: `Cut by body size on ${name}`,
      detail: expect.stringContaining(`A request to ${name} may be`),
    });
  });

  it('is sent an older image in place of one that is too large', async () => {
    const talk = await converseOn(provider, looking, { keep: 2 });
    const small = await talk.exchange(2);
    await talk.ask();
    await answerWithNoise(talk, 1280, 900);
    await talk.ask();
    expect(bodiesAt(talk.cloud).map(imagesIn).slice(3)).toEqual([small]);
    expect(lastWarnings(talk).map(({ label }) => label)).toContain(`Image too large for ${name}`);
  });

  it('steps N down when it refuses a size that the table allows', async () => {
    const talk = await converseOn(provider, { ...looking, maxBodyBytes: 700_000 }, { keep: 4 });
    for (let turn = 0; turn < 4; turn++) {
      await talk.ask();
      await answerWithNoise(talk, 200, 200);
    }
    await talk.ask();
    expect(bodiesAt(talk.cloud).map((body) => imagesIn(body).length)).toEqual([0, 1, 2, 3, 4, 2]);
    expect(talk.conversation.budget.keep).toBe(2);
  });

  it('is tried again after throttling that names no time', async () => {
    const throttled = { error: { status: 429, type: 'rate_limit_error', message: 'Too many requests' } };
    const { ask, activities, cloud } = await converseOn(provider, { script: [throttled, look] });
    await ask();
    expect(cloud.received.map(({ status }) => status)).toEqual([429, 200]);
    expect(activities.find((each) => each?.kind === 'retrying').reason).toContain(
      `${name} answered 429: Too many requests. Check`,
    );
  });

  it('keeps N and names the next step when it does not know the model', async () => {
    const talk = await converseOn(provider, looking, { model: 'nonsense', keep: 2 });
    const error = await failureOf(talk);
    expect(error.message).toMatch(new RegExp(`^${name} answered 40[04]: .*[cC]heck .* id`));
    expect(isAccountTrouble(error)).toBe(false);
    expect(requestsTo(talk.cloud)).toHaveLength(1);
  });

  it('says at once how to sign in when there are no credentials', async () => {
    const talk = await converseOn(provider, looking);
    for (const [variable, value] of Object.entries({ ...NO_CLOUD_IDENTITY, AWS_ACCESS_KEY_ID: undefined }))
      vi.stubEnv(variable, value);
    const error = await failureOf(talk);
    expect(error.message).toMatch(new RegExp(`^Signing in to ${name} failed: .* Run \`(aws|gcloud) `, 's'));
    expect(isAccountTrouble(error)).toBe(true);
    expect(talk.activities.filter((each) => each?.kind === 'retrying')).toEqual([]);
    expect(talk.cloud.arrivals).toEqual([]);
  });
});

describe('Bedrock', () => {
  it('takes an API key of its own, and an ARN', async () => {
    const model = 'arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.anthropic.claude-opus-4-7';
    const { ask, cloud } = await converseOn('bedrock', looking, { model });
    vi.stubEnv('AWS_BEARER_TOKEN_BEDROCK', BEDROCK_TOKEN);
    await ask();
    expect(cloud.arrivals[0].headers.authorization).toBe(`Bearer ${BEDROCK_TOKEN}`);
    expect(decodeURIComponent(cloud.arrivals[0].path)).toBe(`/model/${model}/invoke-with-response-stream`);
  });

  it.each([
    ['claude-haiku-4-5', 'bedrock-2023-05-31'],
    ['claude-opus-4-6', 'bedrock-2023-05-31'],
    ['claude-opus-4-7', '2026-10-21'],
    ['claude-opus-5', '2026-10-21'],
  ])('is sent %s under the API version %s', async (model, version) => {
    const { ask, cloud } = await converseOn('bedrock', looking, { model });
    await ask();
    expect(bodiesAt(cloud)[0].anthropic_version).toBe(version);
  });

  it('says that it cannot count tokens for a newer model', async () => {
    const { run, model } = await converseOn('bedrock');
    await expect(run.claude.countTokens({ body: { model: model.id }, betas: [] })).rejects.toThrow(
      'Bedrock counts tokens only for some models',
    );
  });

  it('refuses a wrong secret', async () => {
    const talk = await converseOn('bedrock', looking);
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'wrong');
    const error = await failureOf(talk);
    expect(error.message).toMatch(
      /^Amazon Bedrock answered 403: The security token .* Check that the AWS credentials/,
    );
    expect(isAccountTrouble(error)).toBe(true);
  });

  it('is tried again after an exception inside the stream', async () => {
    const broken = { text: 'So', streamError: { type: 'modelStreamErrorException', message: 'Try again' } };
    const { ask, conversation, cloud } = await converseOn('bedrock', { script: [broken, look] });
    await ask();
    expect(cloud.arrivals).toHaveLength(2);
    expect(conversation.openSteps).toHaveLength(1);
  });
});

describe('Vertex', () => {
  it("takes the project from the settings before the environment's", async () => {
    const talk = await converseOn('vertex', looking);
    await saveSettings(talk.home, { vertexProject: 'another' });
    expect((await failureOf(talk)).message).toMatch(
      /^Vertex AI answered 403: Permission denied on resource project another\. Check/,
    );
  });

  it('asks for a project before a session starts', async () => {
    const { keys } = await converseOn('vertex');
    vi.stubEnv('GOOGLE_CLOUD_PROJECT', undefined);
    await expect(keys.check({ provider: 'vertex' })).rejects.toThrow(/needs a Google Cloud project/);
  });

  it('does not try again when the token is refused', async () => {
    const talk = await converseOn('vertex', looking);
    writeFileSync(`${process.env.HOME}/subject`, 'expired');
    expect((await failureOf(talk)).message).toMatch(/^Signing in to Vertex AI failed: .*invalid_grant/s);
  });
});
