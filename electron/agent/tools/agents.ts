import { z } from 'zod';
import { MessageText } from '#shared/app/contract';
import { AGENT_LIMITS } from '#shared/log/rules';
import type { ToolName } from '#shared/tools/calls';
import { takeScreenshot } from './computer';
import type { Family } from './tool';
import { type Tool, type ToolContext, ToolError, type ToolOutput, validInput } from './tool';

function agentTool<Input extends z.ZodObject>(
  name: ToolName,
  description: string,
  input: Input,
  use: (family: Family, input: z.infer<Input>, context: ToolContext) => Promise<ToolOutput>,
): Tool {
  const { $schema: _, ...input_schema } = z.toJSONSchema(input, { io: 'input' });
  return {
    name,
    declare: () => ({ definition: { name, description, input_schema } }),
    async run(call, context) {
      const { family } = context;
      if (!family) throw new ToolError('Child agents are off in this session. Do the work yourself.');
      return use(family, validInput(input.safeParse(call.input)), context);
    },
  };
}

const spawnAgent = agentTool(
  'spawn_agent',
  `Starts a child agent on a task. Its last words reach you as a message when it ends. At most ${AGENT_LIMITS.atOnce} run at once, and they count towards your limits.`,
  z.object({
    task: MessageText,
    inherit_context: z
      .boolean()
      .default(false)
      .describe('Give it the text of this conversation. Of the images, it gets only pinned attachments.'),
    desktop: z
      .enum(['own', 'borrow'])
      .default('own')
      .describe(
        '"own" is a new, empty desktop. "borrow" is yours, and this call returns when the child has ended, so you cannot answer it meanwhile.',
      ),
  }),
  async (family, { task, inherit_context, desktop }, context) => {
    const borrowDesktop = desktop === 'borrow';
    const text = await family.spawn({ task, inheritContext: inherit_context, borrowDesktop }, context.signal);
    return { ...(borrowDesktop && (await takeScreenshot(context))), text };
  },
);

const messageAgent = agentTool(
  'message_agent',
  'Sends a message to a child agent, or to your parent. It arrives at their next turn. A child that has ended starts again, on a new desktop if it has none.',
  z.object({ agent: z.string().describe('The id of a child, or "parent".'), message: MessageText }),
  async (family, { agent, message }) => {
    await family.message(agent, message);
    return { text: 'Sent.' };
  },
);

const waitForAgents = agentTool(
  'wait_for_agents',
  'Waits until all your child agents have ended, or a message arrives for you.',
  z.object({ timeout_seconds: z.number().positive().max(3600).default(600) }),
  async (family, { timeout_seconds }, { signal }) => ({ text: await family.wait(timeout_seconds, signal) }),
);

export const AGENT_TOOLS: readonly Tool[] = [spawnAgent, messageAgent, waitForAgents];
