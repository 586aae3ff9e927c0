/**
 * What a parent and its one child should do, written from docs/sessions.md and sharing no code with the
 * app. The model's replies are moves too, so after each move everything comes to rest.
 */

function newAgent() {
  return {
    /** `gate` is before a turn, `acting` before its call, and `concluding` after its last words. */
    at: 'rest',
    /** `due` has one turn to come, and `last` pauses when this one ends. */
    pace: 'free',
    takenOver: false,
    hasDesktop: false,
    outcome: undefined,
    call: undefined,
    unread: [],
    turns: 0,
    replies: 0,
    actions: 0,
  };
}

export function newFamily(maxTurns) {
  const family = { maxTurns, used: 0, parent: newAgent(), child: undefined };
  start(family, family.parent);
  return settle(family, ['parent']);
}

const isRunning = (agent) => agent !== undefined && agent.at !== 'rest';
const isHeld = ({ pace, takenOver }) => pace === 'paused' || takenOver;

function start(family, agent, pace = 'free') {
  if (agent === family.parent) family.used = 0;
  Object.assign(agent, { at: 'gate', pace, hasDesktop: true, outcome: undefined });
}

function end(family, agent, outcome) {
  Object.assign(agent, { at: 'rest', pace: 'free', outcome });
  if (agent !== family.parent) family.parent.unread.push('report');
  else if (isRunning(family.child)) end(family, family.child, 'stopped');
}

function endTurn(agent) {
  agent.at = 'gate';
  if (agent.pace === 'last') agent.pace = 'paused';
}

/** Takes an agent as far as it gets by itself. */
function advance(family, agent) {
  const child = agent === family.parent ? family.child : undefined;
  if (agent.at === 'concluding') {
    if (isRunning(child) && !agent.unread.includes('user')) {
      if (isHeld(child) && agent.pace === 'last') agent.pace = 'paused';
    } else if (agent.unread.length > 0) endTurn(agent);
    else end(family, agent, 'finished');
  }
  if (agent.at === 'acting' && !isHeld(agent)) {
    agent.actions++;
    if (agent.call === 'spawn') {
      family.child = newAgent();
      start(family, family.child, agent.pace === 'free' ? 'free' : 'paused');
    }
    endTurn(agent);
  }
  if (agent.at !== 'gate' || isHeld(agent)) return;
  if (family.used === family.maxTurns) return end(family, agent, 'limit');
  family.used++;
  Object.assign(agent, { at: 'asking', unread: [], turns: agent.turns + 1 });
  if (agent.pace === 'due') agent.pace = 'last';
}

function settle(family, order) {
  for (const who of [...order, ...order]) if (family[who]) advance(family, family[who]);
  return family;
}

function setPace(family, agent, paceOf) {
  for (const each of agent === family.parent ? [agent, family.child] : [agent])
    if (isRunning(each)) each.pace = paceOf(each);
}

/** False if the move cannot be made. An order that the session should ignore is made, and changes nothing. */
function make(family, agent, move) {
  const isParent = agent === family.parent;
  const isSteerable = isRunning(agent) && !agent.takenOver;
  switch (move) {
    case 'pause':
      if (isSteerable && agent.pace !== 'paused') setPace(family, agent, () => 'paused');
      return true;
    case 'step':
      if (isSteerable && agent.pace === 'paused')
        setPace(family, agent, ({ at }) => (at === 'gate' ? 'due' : 'last'));
      return true;
    case 'resume':
      if (isSteerable && agent.pace === 'paused') setPace(family, agent, () => 'free');
      if (isRunning(agent) || agent.takenOver) return true;
      if (isParent) start(family, agent);
      return isParent;
    case 'stop':
      if (isRunning(agent)) end(family, agent, 'stopped');
      return true;
    case 'take_over':
      if (!agent.hasDesktop || agent.takenOver) return true;
      agent.takenOver = true;
      if (isRunning(agent)) endTurn(agent);
      return true;
    case 'hand_back':
      agent.takenOver = false;
      return true;
    case 'send':
      if (!isRunning(agent) && !isParent) return false;
      if (!isRunning(agent)) start(family, agent);
      agent.unread.push('user');
      return true;
    case 'lose_desktop':
      // A run that has yet to take a turn may still be looking for its desktop, and would get another.
      if (!isParent || !agent.hasDesktop || (isRunning(agent) && family.used === 0)) return false;
      if (isRunning(agent)) end(family, agent, 'failed');
      for (const each of [agent, family.child ?? {}])
        Object.assign(each, { hasDesktop: false, takenOver: false });
      return true;
    default:
      if (agent.at !== 'asking' || (move === 'spawn' && family.child)) return false;
      Object.assign(agent, { at: move === 'finish' ? 'concluding' : 'acting', call: move });
      agent.replies++;
      return true;
  }
}

/** The family after a move. Undefined if it cannot be made, or if the two would race for the last turn. */
export function after(family, who, move) {
  const [first, second] = [
    ['parent', 'child'],
    ['child', 'parent'],
  ].map((order) => {
    const next = structuredClone(family);
    return next[who] && make(next, next[who], move) ? settle(next, order) : undefined;
  });
  return JSON.stringify(first) === JSON.stringify(second) ? first : undefined;
}

/** What the list of sessions and the log should say. */
export function appearanceOf({ at, pace, takenOver, hasDesktop, outcome, turns, replies, actions }) {
  const state = at !== 'rest' ? 'running' : hasDesktop ? 'idle' : 'closed';
  return { state, paused: pace === 'paused', takenOver, hasDesktop, outcome, turns, replies, actions };
}
