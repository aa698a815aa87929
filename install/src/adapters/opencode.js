// Written by `syntaur setup-adapter`, which replaces any change.
// It passes OpenCode's sessions and tool calls to `syntaur-hook`, which holds every rule.
// OpenCode drops a plugin that exports anything but functions.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/**
 * @typedef {{decision?: string, text?: string, notice?: string}} Reply
 * @typedef {{root: string, context: string}} Session
 * @typedef {{tool: string, sessionID: string, callID: string, args?: unknown}} Call
 * @typedef {{output?: string, content?: {type: string, text?: string}[]}} Result
 * @typedef {{parentID?: string, time: {created: number}}} SessionInfo
 * @typedef {{
 *   session: {get(request: {path: {id: string}}): Promise<{data?: SessionInfo}>},
 *   tui: {showToast(request: {body: {message: string, variant: string}}): Promise<unknown>},
 * }} Client
 */

const GUARDED = new Set(["write", "edit", "apply_patch", "bash"]);
// The user's before-commit and on-edit commands run inside these calls.
const CHECK_TIMEOUT_MS = 600_000;
const TIMEOUT_MS = 10_000;

/** Where `setup-adapter` found the hook on this machine, or else wherever PATH has it. */
function findHook() {
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  const pointer = join(config, "syntaur", "adapters", "hook-path");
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

/** @param {{client: Client, directory: string, worktree: string}} host */
export const Syntaur = async ({ client, directory, worktree }) => {
  const loadedAt = Date.now();
  /** @type {Map<string, Promise<Session>>} */
  const sessions = new Map();
  /**
   * What the hook said before a call, by session. It goes with that session's next result, since
   * a call that fails has none.
   * @type {Map<string, string[]>}
   */
  const unread = new Map();

  /**
   * @param {string} event
   * @param {string} root
   * @param {object} fields
   * @returns {Promise<Reply>}
   */
  async function send(event, root, fields = {}) {
    const payload = { hook_event_name: event, session_id: root, cwd: directory, ...fields };
    const timeout = event.endsWith("ToolUse") ? CHECK_TIMEOUT_MS : TIMEOUT_MS;
    const reply = await runHook(directory, payload, timeout).then(parseReply, () => missing(event));
    if (reply.notice) {
      client.tui.showToast({ body: { message: reply.notice, variant: "info" } }).catch(() => {});
    }
    return reply;
  }

  /**
   * A teammate without Syntaur gets this file too, and should hear nothing of it.
   * @param {string} event
   * @returns {Reply}
   */
  function missing(event) {
    const isClaimed = [directory, worktree].some((folder) =>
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
    const info = (await client.session.get({ path: { id } }).catch(() => undefined))?.data;
    if (info?.parentID) {
      const { root } = await enter(info.parentID);
      return { root, context: (await send("SubagentStart", root)).text ?? "" };
    }
    const source = info && info.time.created < loadedAt ? "resume" : "startup";
    return { root: id, context: (await send("SessionStart", id, { source })).text ?? "" };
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
   * @returns {Promise<Reply>}
   */
  async function sendCall(event, { tool, sessionID, callID }, fields) {
    const { root } = await enter(sessionID);
    const agent_id = root === sessionID ? undefined : sessionID;
    return send(event, root, { tool_name: tool, tool_use_id: callID, agent_id, ...fields });
  }

  /** @param {string} id */
  async function leave(id) {
    const session = await sessions.get(id);
    sessions.delete(id);
    if (session?.root === id) await send("SessionEnd", id, { reason: "other" });
  }

  return {
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const context = sessionID && (await enter(sessionID)).context;
      if (context) system.push(context);
    },

    /** @type {(input: {sessionID: string}) => Promise<void>} */
    "chat.message": async ({ sessionID }) => {
      // What a subagent is told comes from its parent, and not from the user.
      if ((await enter(sessionID)).root === sessionID) await send("UserPromptSubmit", sessionID);
    },

    /** @type {(call: Call, output: {args: unknown}) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      if (!GUARDED.has(call.tool)) return;
      const { decision, text } = await sendCall("PreToolUse", call, { tool_input: args });
      if (decision === "deny" || decision === "ask") throw new Error(text);
      if (text) unread.set(call.sessionID, [...(unread.get(call.sessionID) ?? []), text]);
    },

    /** @type {(call: Call, result?: Result) => Promise<void>} */
    "tool.execute.after": async (call, result = {}) => {
      // An MCP tool's result is a list of parts.
      const response = result.output ?? result.content?.map((part) => part.text).join("\n");
      const fields = { tool_input: call.args, tool_response: response };
      const reply = await sendCall("PostToolUse", call, fields);
      const said = [...(unread.get(call.sessionID) ?? []), reply.text];
      unread.delete(call.sessionID);
      const text = said.filter(Boolean).join("\n\n");
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output = `${response ?? ""}\n\n${text}`;
    },

    /** @type {(input: {sessionID?: string}, output: {env: NodeJS.ProcessEnv}) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.SYNTAUR_SESSION_ID = (await enter(sessionID)).root;
    },

    /** @type {(input: {sessionID: string}, output: {context: string[]}) => Promise<void>} */
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const { text } = await send("PreCompact", (await enter(sessionID)).root);
      if (text) context.push(text);
    },

    /** @param {{event: {type: string, properties: {sessionID: string}}}} input */
    event: async ({ event: { type, properties } }) => {
      if (type === "session.deleted") await leave(properties.sessionID);
      if (type === "permission.asked") {
        await send("PermissionRequest", (await enter(properties.sessionID)).root);
      }
      if (type !== "session.compacted") return;
      const id = properties.sessionID;
      // Stored as a promise, so that the next request waits for the new brief.
      const refreshed = enter(id).then(async (session) => {
        if (session.root !== id) return session;
        const { text = "" } = await send("SessionStart", id, { source: "compact" });
        return { root: id, context: text };
      });
      sessions.set(id, refreshed);
    },

    // Nothing else marks the end of a session.
    dispose: async () => {
      await Promise.all([...sessions.keys()].map(leave));
    },
  };
};
