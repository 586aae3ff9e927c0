import { HumanMessage, ToolMessage } from '@langchain/core/messages';
import { screenshot } from './other-logs';

/** Somebody else's agent, on LangChain: it sends every screenshot. The fake plays it with `takesScreenshots`. */
export async function runLangChainAgent(model, turns) {
  const agent = model.bindTools([{ name: 'screenshot', input_schema: { type: 'object', properties: {} } }]);
  const messages = [new HumanMessage('Tidy the desktop. '.repeat(500))];
  for (let turn = 1; turn <= turns; turn++) {
    const reply = await agent.invoke(messages);
    const content = [
      {
        type: 'image_url',
        image_url: { url: `data:image/png;base64,${screenshot(turn).toString('base64')}` },
      },
    ];
    messages.push(reply, new ToolMessage({ tool_call_id: reply.tool_calls[0].id, content }));
  }
}
