// Written by `syntaur setup-adapter`, which replaces any change.
// It passes OpenCode's sessions and tool calls to `syntaur-hook`, which holds every rule.
// OpenCode 1 calls `server` and OpenCode 2 calls `setup`. Each translates for `connect`.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/**
 * @typedef {{decision?: string, text?: string, notice?: string}} Reply
 * @typedef {{root: string, context: string}} Session
 * @typedef {{parentID?: string, fork?: {sessionID: string}, time: {created: number}}} SessionInfo
 * @typedef {{tool: string, sessionID: string, id: string, input: unknown}} Call
 * @typedef {{type: string, text?: string}} Part
 * @typedef {{metadata?: {exit?: number}}} Result
 * @typedef {{
 *   input: number, output: number, reasoning: number, cache: {read: number, write: number},
 * }} Tokens
 * @typedef {{id: string, model?: string, tokens?: Tokens, cost?: number}} Spending
 * @typedef {{
 *   directory: string,
 *   checkout: string,
 *   describe(sessionID: string): Promise<SessionInfo | undefined>,
 *   forkedFrom(sessionID: string, info: SessionInfo): Promise<string[]>,
 *   tellUser(sessionID: string, text: string): Promise<unknown>,
 * }} Host
 */

const SHELLS = ["bash", "shell"];
const FILE_TOOLS = ["write", "edit", "apply_patch", "patch", "opencode_worktree_remove"];
const GUARDED = new Set([...SHELLS, ...FILE_TOOLS]);
// The user's before-commit and on-edit commands run inside these calls.
const CHECK_TIMEOUT_MS = 600_000;
const TIMEOUT_MS = 10_000;

/** @param {string} name */
function installedFile(name) {
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  return join(config, "syntaur", "adapters", name);
}

/** Where `setup-adapter` found the hook on this machine, or else wherever PATH has it. */
function findHook() {
  const pointer = installedFile("hook-path");
  const recorded = existsSync(pointer) ? readFileSync(pointer, "utf8").trim() : "";
  return existsSync(recorded) ? recorded : "syntaur-hook";
}

/**
 * @param {string} printed
 * @returns {Reply}
 */
function parseReply(printed) {
  try {
    const { hookSpecificOutput: output = {}, systemMessage: notice } = JSON.parse(printed);
    const text = output.permissionDecisionReason ?? output.additionalContext;
    return { decision: output.permissionDecision, text, notice };
  } catch {
    return { text: printed.trim() };
  }
}

/**
 * Resolves to what the hook printed, and rejects only if it cannot be started.
 * @param {string} cwd
 * @param {object} payload
 * @param {number} timeout
 * @returns {Promise<string>}
 */
function runHook(cwd, payload, timeout) {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, OPENCODE_PID: String(process.pid) };
    const hook = spawn(findHook(), ["opencode"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => hook.kill(), timeout);
    let printed = "";
    hook.stdout.setEncoding("utf8").on("data", (chunk) => {
      printed += chunk;
    });
    hook.on("error", (error) => {
      clearTimeout(timer);
      reject(error);
    });
    hook.on("close", () => {
      clearTimeout(timer);
      resolve(printed);
    });
    hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/**
 * Gives the variables that make bash or zsh read our start-up file, which puts the originals back
 * and starts the shell again inside the fence. OpenCode sees the same shell and the same command.
 * @param {NodeJS.ProcessEnv} original
 * @returns {NodeJS.ProcessEnv}
 */
function fenceVariables(original) {
  const startup = installedFile("fence/.zshenv");
  if (process.platform !== "linux" || !existsSync(startup)) return {};
  const variables = {
    ZDOTDIR: dirname(startup),
    // Bash expands this value, which would mangle a path with a dollar sign in it.
    BASH_ENV: "$ZDOTDIR/.zshenv",
    // With either of these, bash may pass over BASH_ENV.
    SSH_CLIENT: undefined,
    POSIXLY_CORRECT: undefined,
  };
  const restore = Object.keys(variables).map((name) => {
    const value = original[name]?.replaceAll("'", "'\\''");
    return value === undefined ? `unset ${name}` : `export ${name}='${value}'`;
  });
  return { ...variables, SYNTAUR_RESTORE: restore.join("; ") };
}

/** @param {Part[]} [parts] */
function textOf(parts) {
  return parts?.map((part) => part.text).join("\n");
}

/**
 * Keeps track of the sessions in one folder, and speaks to the hook for them.
 * @param {Host} host
 */
function connect({ directory, checkout, describe, forkedFrom, tellUser }) {
  const loadedAt = Date.now();
  /** @type {Map<string, Promise<Session>>} */
  const sessions = new Map();
  /**
   * What the hook has said, by session. It goes with that session's next result, since a call that
   * fails has none.
   * @type {Map<string, string[]>}
   */
  const unread = new Map();
  /** @type {Set<string>} */
  const countedMessages = new Set();
  /** @type {Promise<unknown>} */
  let counting = Promise.resolve();

  /**
   * @param {string} event
   * @param {string} root
   * @param {object} fields
   * @returns {Promise<Reply>}
   */
  async function send(event, root, fields = {}) {
    const payload = { hook_event_name: event, session_id: root, cwd: directory, ...fields };
    const timeout = event.includes("ToolUse") ? CHECK_TIMEOUT_MS : TIMEOUT_MS;
    const reply = await runHook(directory, payload, timeout).then(parseReply, () => missing(event));
    if (reply.notice) tellUser(root, reply.notice).catch(() => {});
    return reply;
  }

  /**
   * A teammate without Syntaur gets this file too, and should hear nothing of it.
   * @param {string} event
   * @returns {Reply}
   */
  function missing(event) {
    const isClaimed = [directory, checkout].some((folder) =>
      existsSync(join(folder, ".syntaur", "context.json")),
    );
    const text =
      "Syntaur: boundary NOT enforced, as syntaur-hook cannot run. See `syntaur doctor`.";
    return isClaimed && event === "SessionStart" ? { text, notice: text } : {};
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async function start(id) {
    const info = await describe(id).catch(() => undefined);
    if (info?.parentID) {
      const { root } = await enter(info.parentID);
      return { root, context: (await send("SubagentStart", root)).text ?? "" };
    }
    const source = info && info.time.created < loadedAt ? "resume" : "startup";
    const forked_from = info && (await forkedFrom(id, info).catch(() => undefined));
    const { text = "" } = await send("SessionStart", id, { source, forked_from });
    return { root: id, context: text };
  }

  /**
   * No event tells of a resumed session, so each starts when it is first seen at work.
   * @param {string} id
   * @returns {Promise<Session>}
   */
  function enter(id) {
    const session = sessions.get(id) ?? start(id);
    sessions.set(id, session);
    return session;
  }

  /**
   * @param {string} event
   * @param {Call} call
   * @param {object} fields
   */
  async function sendCall(event, { tool, sessionID, id, input }, fields = {}) {
    const { root } = await enter(sessionID);
    const agent_id = root === sessionID ? undefined : sessionID;
    const call = { tool_name: tool, tool_use_id: id, tool_input: input, agent_id };
    const reply = await send(event, root, { ...call, ...fields });
    if (reply.decision === "deny" || reply.decision === "ask") throw new Error(reply.text);
    if (reply.text) unread.set(sessionID, [...(unread.get(sessionID) ?? []), reply.text]);
  }

  /** @param {string} id */
  async function leave(id) {
    const session = await sessions.get(id);
    sessions.delete(id);
    await counting;
    if (session?.root === id) await send("SessionEnd", id, { reason: "other" });
  }

  return {
    enter,
    leave,
    /** @param {string} id */
    knows: (id) => sessions.has(id),
    /** @param {string} id */
    forget: (id) => sessions.delete(id),

    // Nothing but the end of the plugin marks the end of a session.
    async leaveAll() {
      await Promise.all([...sessions.keys()].map(leave));
    },

    /** @param {string} id */
    async prompted(id) {
      // What a subagent is told comes from its parent, and not from the user.
      if ((await enter(id)).root === id) await send("UserPromptSubmit", id);
    },

    /**
     * Throws if the hook refuses the call.
     * @param {Call} call
     */
    async before(call) {
      if (GUARDED.has(call.tool)) await sendCall("PreToolUse", call);
    },

    /** @type {(call: Call, result: Result, response?: string) => Promise<void>} */
    after(call, { metadata }, response) {
      const event = metadata?.exit ? "PostToolUseFailure" : "PostToolUse";
      return sendCall(event, call, { tool_response: response });
    },

    /** @param {string} id */
    takeUnread(id) {
      const text = unread.get(id)?.join("\n\n");
      unread.delete(id);
      return text;
    },

    /**
     * The hook describes the boundary to a new subagent, and says nothing if there is none.
     * @param {string} id
     */
    async isBounded(id) {
      return Boolean((await send("SubagentStart", (await enter(id)).root)).text);
    },

    /** @param {string} id */
    async waitsForUser(id) {
      await send("PermissionRequest", (await enter(id)).root);
    },

    /** @param {string} id */
    async whatToKeep(id) {
      return (await send("PreCompact", (await enter(id)).root)).text;
    },

    /** @param {string} id */
    compacted(id) {
      // Stored as a promise, so that the next request waits for the new brief.
      const refreshed = enter(id).then(async (session) => {
        if (session.root !== id) return session;
        const { text = "" } = await send("SessionStart", id, { source: "compact" });
        return { root: id, context: text };
      });
      sessions.set(id, refreshed);
    },

    /** @type {(sessionID: string, spending: Spending) => void} */
    spent(sessionID, { id, model, tokens, cost }) {
      const session = sessions.get(sessionID);
      // A fork starts with copies of finished messages, before it is at work.
      if (!session || !tokens || countedMessages.has(id)) return;
      countedMessages.add(id);
      const { input, output, reasoning, cache } = tokens;
      const counts = { input, output: output + reasoning, cacheRead: cache.read };
      const usage = { id, model, ...counts, cacheWrite: cache.write, cost };
      // Queued, so that the session's end can wait for its last message.
      counting = counting.then(async () => send("Usage", (await session).root, { usage }));
    },
  };
}

/**
 * @typedef {{
 *   session: {
 *     get(request: {path: {id: string}}): Promise<{data?: SessionInfo}>,
 *     list(): Promise<{data?: ListedV1[]}>,
 *     messages(request: {path: {id: string}}): Promise<{data?: {info: SessionInfo}[]}>,
 *   },
 *   tui: {showToast(request: {body: {message: string, variant: string}}): Promise<unknown>},
 * }} ClientV1
 * @typedef {SessionInfo & {id: string, title: string, time: {updated: number}}} ListedV1
 * @typedef {{tool: string, sessionID: string, callID: string, args?: unknown}} CallV1
 * @typedef {Result & {output?: string, content?: Part[]}} ResultV1
 * @typedef {Spending & {sessionID: string, modelID?: string, time: {completed?: number}}} MessageV1
 * @typedef {{type: string, properties: {sessionID: string, info: MessageV1}}} EventV1
 */

/**
 * Version 1 does not record a fork's parent, but the copied messages keep their times. This lists the
 * earlier sessions that open with the same message, with the one that was last used first.
 * @param {ClientV1} client
 * @param {string} id
 * @param {SessionInfo} fork
 */
async function sessionsCopiedBy({ session }, id, fork) {
  /** @param {string} id */
  const openingOf = async (id) =>
    (await session.messages({ path: { id } })).data?.[0]?.info.time.created;
  const opening = await openingOf(id);
  if (!opening || opening >= fork.time.created) return [];
  const candidates = ((await session.list()).data ?? [])
    .filter(({ time }) => time.created < fork.time.created && time.updated >= opening)
    .filter(({ time, title }) => time.created <= opening || title.includes("(fork #"))
    .sort((one, other) => other.time.updated - one.time.updated);
  const openings = await Promise.all(candidates.map((it) => openingOf(it.id)));
  return candidates.filter((_, at) => openings[at] === opening).map((it) => it.id);
}

/** @param {{client: ClientV1, directory: string, worktree: string}} host */
async function server({ client, directory, worktree }) {
  const hook = connect({
    directory,
    checkout: worktree,
    describe: async (id) => (await client.session.get({ path: { id } })).data,
    forkedFrom: (id, info) => sessionsCopiedBy(client, id, info),
    tellUser: (_, message) => client.tui.showToast({ body: { message, variant: "info" } }),
  });
  /**
   * The agent's commands that are about to start. The user's own are never among them.
   * @type {Set<string | undefined>}
   */
  const startingCommands = new Set();

  return {
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const context = sessionID && (await hook.enter(sessionID)).context;
      if (context) system.push(context);
    },

    /** @type {(input: {sessionID: string}) => Promise<void>} */
    "chat.message": ({ sessionID }) => hook.prompted(sessionID),

    /** @type {(call: CallV1, output: {args: unknown}) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      await hook.before({ ...call, id: call.callID, input: args });
      if (SHELLS.includes(call.tool)) startingCommands.add(call.callID);
    },

    /** @type {(call: CallV1, result?: ResultV1) => Promise<void>} */
    "tool.execute.after": async (call, result = {}) => {
      // An MCP tool's result is a list of parts.
      const response = result.output ?? textOf(result.content);
      await hook.after({ ...call, id: call.callID, input: call.args }, result, response);
      const text = hook.takeUnread(call.sessionID);
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output = `${response ?? ""}\n\n${text}`;
    },

    /** @type {(call: Partial<CallV1>, output: {env: NodeJS.ProcessEnv}) => Promise<void>} */
    "shell.env": async ({ sessionID, callID }, { env }) => {
      if (sessionID) env.SYNTAUR_SESSION_ID = (await hook.enter(sessionID)).root;
      if (startingCommands.delete(callID)) {
        Object.assign(env, fenceVariables({ ...process.env, ...env }));
      }
    },

    /** @type {(input: {sessionID: string}, output: {context: string[]}) => Promise<void>} */
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const text = await hook.whatToKeep(sessionID);
      if (text) context.push(text);
    },

    /** @param {{event: EventV1}} input */
    event: async ({ event: { type, properties } }) => {
      const { sessionID, info } = properties;
      if (type === "session.deleted") await hook.leave(sessionID);
      if (type === "permission.asked") await hook.waitsForUser(sessionID);
      if (type === "session.compacted") hook.compacted(sessionID);
      if (type === "message.updated" && info.time.completed) {
        hook.spent(info.sessionID, { ...info, model: info.modelID });
      }
    },

    dispose: hook.leaveAll,
  };
}

/**
 * @typedef {Call & {input: {command?: string, directory?: string, sessionID?: string}}} CallV2
 * @typedef {{sessionID: string, system: Part[]}} RequestV2
 * @typedef {{id: string, type: string, data: {
 *   sessionID: string, assistantMessageID?: string, model?: {id: string},
 *   tokens?: Tokens, cost?: number,
 * }}} EventV2
 * @typedef {{
 *   location: {directory: string, project: {directory: string}},
 *   session: {
 *     get(request: {sessionID: string}): Promise<SessionInfo>,
 *     synthetic(message: object): Promise<unknown>,
 *     hook(name: string, callback: (request: RequestV2) => Promise<void>): Promise<unknown>,
 *   },
 *   tool: {hook(
 *     name: string,
 *     callback: (call: CallV2 & {result?: Result & {content?: string | Part[]}}) => Promise<void>,
 *   ): Promise<unknown>},
 *   shell: {hook(
 *     name: string,
 *     callback: (start: {command: string, env: NodeJS.ProcessEnv}) => Promise<void>,
 *   ): Promise<unknown>},
 *   event: {subscribe(options: {signal: AbortSignal}): AsyncIterable<EventV2>},
 * }} ContextV2
 * @typedef {ReturnType<typeof connect>} Connection
 */

/** @param {ContextV2} context */
async function setup(context) {
  const { location, session } = context;
  const hook = connect({
    directory: location.directory,
    checkout: location.project.directory,
    describe: (sessionID) => session.get({ sessionID }),
    forkedFrom: async (_, { fork }) => (fork ? [fork.sessionID] : []),
    // A plugin can show the user nothing but a message in the conversation.
    tellUser: (sessionID, text) =>
      session.synthetic({ sessionID, text, description: text, resume: false }),
  });
  await session.hook("prompt", ({ sessionID }) => hook.prompted(sessionID));
  await session.hook("context", async ({ sessionID, system }) => {
    const { context: text } = await hook.enter(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await session.hook("compaction", async ({ sessionID, system }) => {
    const text = await hook.whatToKeep(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await guardTools(context, hook);
  const listening = new AbortController();
  followEvents(context.event.subscribe({ signal: listening.signal }), hook).catch(() => {});
  return async () => {
    await hook.leaveAll();
    listening.abort();
  };
}

/**
 * @param {ContextV2} context
 * @param {Connection} hook
 */
async function guardTools({ location, session, tool, shell }, hook) {
  /**
   * The agent's commands that are about to start, oldest first. A shell is not told its call.
   * @type {Set<CallV2>}
   */
  const startingCommands = new Set();
  /**
   * The sessions that are running a script of tool calls, whose results the model does not see.
   * @type {Set<string>}
   */
  const scripting = new Set();

  // By its next request, a session's calls have all ended, whether or not a hook heard of it.
  await session.hook("context", async ({ sessionID }) => {
    scripting.delete(sessionID);
    for (const call of startingCommands) {
      if (call.sessionID === sessionID) startingCommands.delete(call);
    }
  });

  await tool.hook("execute.before", async (call) => {
    await hook.before(call);
    if (SHELLS.includes(call.tool)) startingCommands.add(call);
    if (call.tool === "execute") scripting.add(call.sessionID);
    if (call.tool !== "opencode_session_move") return;
    const { directory = "", sessionID = call.sessionID } = call.input;
    const destination = resolve(location.directory, directory.replace(/^~(?=\/|$)/, homedir));
    if (!hasAdapter(destination) && (await hook.isBounded(sessionID))) {
      throw new Error(
        `Syntaur: ${destination} has no Syntaur adapter, so moving there would drop your ` +
          "boundary. Stay here, and work there with absolute paths and the shell's `workdir`.",
      );
    }
  });

  await shell.hook("create.before", async ({ command, env }) => {
    const call = [...startingCommands].find(({ input }) => input.command === command);
    if (!call) return;
    startingCommands.delete(call);
    env.SYNTAUR_SESSION_ID = (await hook.enter(call.sessionID)).root;
    Object.assign(env, fenceVariables(env));
  });

  await tool.hook("execute.after", async (call) => {
    if (call.tool === "execute") scripting.delete(call.sessionID);
    if (!call.result) return;
    const { content = [] } = call.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    await hook.after(call, call.result, textOf(parts));
    // Without parts, OpenCode shows the structured output, which a part of ours would hide.
    if (scripting.has(call.sessionID) || parts.length === 0) return;
    const text = hook.takeUnread(call.sessionID);
    if (text) call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });
}

/**
 * Says whether OpenCode 2 would load this plugin in `folder`. It looks in every folder above.
 * @param {string} folder
 * @returns {boolean}
 */
function hasAdapter(folder) {
  const isHere = existsSync(join(folder, ".opencode", "plugins", "syntaur.js"));
  return isHere || (dirname(folder) !== folder && hasAdapter(dirname(folder)));
}

/**
 * @param {AsyncIterable<EventV2>} events
 * @param {Connection} hook
 */
async function followEvents(events, hook) {
  /** @type {Map<string, string>} */
  const models = new Map();
  for await (const { id, type, data } of events) {
    const { sessionID, assistantMessageID, tokens, cost } = data;
    // One server has the sessions of every folder.
    if (!hook.knows(sessionID)) continue;
    if (data.model) models.set(sessionID, data.model.id);
    if (/^session\.(step|compaction)\.(ended|failed)$/.test(type)) {
      const model = models.get(sessionID);
      hook.spent(sessionID, { id: assistantMessageID ?? id, model, tokens, cost });
    }
    if (type === "session.compaction.ended") hook.compacted(sessionID);
    if (type === "permission.asked") await hook.waitsForUser(sessionID);
    if (type === "session.deleted") await hook.leave(sessionID);
    // The plugin in its new folder goes on with it, and will end it.
    if (type === "session.moved") hook.forget(sessionID);
  }
}

export default { id: "syntaur", server, setup };
