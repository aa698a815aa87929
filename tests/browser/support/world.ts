import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

const BIN = process.env.SYNTAUR_BIN ?? "";

type Variables = Record<string, string>;

/** A throwaway home, with a tmux socket of its own. It is outside /tmp, where agents may write. */
export class World {
  readonly home = fs.mkdtempSync("/var/tmp/syntaur-");
  readonly env = { HOME: this.home, USER: "dev", PATH: process.env.PATH, TMUX_TMPDIR: this.home };
  url = new URL("http://127.0.0.1:0");
  private server?: ChildProcess;
  private readonly children: ChildProcess[] = [];
  private hasTmux = false;

  /** A path in the home. `@api/plan.md` is a file of that assignment in the mission `shop`. */
  path(name: string): string {
    return join(this.home, name.replace(/^@/, ".syntaur/missions/shop/assignments/"));
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(name: string, text: string | Buffer): void {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
  }

  replace(name: string, old: string, text: string): void {
    if (!this.read(name).includes(old)) throw new Error(`${name} lacks ${old}`);
    this.write(name, this.read(name).replace(old, text));
  }

  run(program: string, args: string[], { cwd = "", env = {} as Variables, input = "" } = {}) {
    fs.mkdirSync(this.path(cwd), { recursive: true });
    const options = { cwd: this.path(cwd), env: { ...this.env, ...env }, input };
    return execFileSync(program, args, { ...options, encoding: "utf8", stdio: "pipe" });
  }

  /** `syntaur` with the words of `line`, and then each of `texts` as one more argument. */
  cli(line: string, ...texts: string[]): string {
    return this.run(join(BIN, "syntaur"), [...line.split(" "), ...texts]);
  }

  git(folder: string, ...args: string[]): string {
    return this.run("git", args, { cwd: folder }).trim();
  }

  /** Writes the files into a checkout, which is made if need be, and commits them. Gives the commit. */
  commit(folder: string, message: string, files: Record<string, string>): string {
    this.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
    for (const [name, text] of Object.entries(files)) this.write(`${folder}/${name}`, text);
    if (!fs.existsSync(this.path(`${folder}/.git`))) this.git(folder, "init", "-qb", "main");
    this.git(folder, "add", "-A");
    this.git(folder, "commit", "-qm", message);
    return this.git(folder, "rev-parse", "HEAD");
  }

  /** An agent that has claimed `slug` in a worktree of the repository `app`. */
  worker(slug: string, app = "app") {
    const agent = this.agent(app);
    agent.cli(`grab ${slug} --worktree`);
    return { ...agent, folder: `${app}/.syntaur/worktrees/${slug}` };
  }

  status(slug: string): string | undefined {
    return this.read(`@${slug}/assignment.md`).match(/^status: (\w+)/m)?.[1];
  }

  tmux(...args: string[]): string {
    this.hasTmux = true;
    return this.run("tmux", ["-f", "/dev/null", ...args]);
  }

  /** A Claude Code session in `folder`, which lives until `die`. */
  agent(folder: string, id: string = randomUUID()) {
    const host = spawn("cat");
    this.children.push(host);
    const cwd = this.path(folder);
    const env = { CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID: `${host.pid}`, CLAUDE_PROJECT_DIR: cwd };
    const transcript = this.path(`${id}.jsonl`);
    const hook = (event: string, payload: object) => {
      const common = { hook_event_name: event, session_id: id, cwd, transcript_path: transcript };
      const input = JSON.stringify({ ...common, ...payload });
      return this.run(join(BIN, "syntaur-hook"), ["claude"], { cwd: folder, env, input });
    };
    hook("SessionStart", { source: "startup" });
    return {
      id,
      hook,
      cli: (line: string, ...texts: string[]) =>
        this.run(join(BIN, "syntaur"), [...line.split(" "), ...texts], { cwd: folder, env }),
      /** Tells the hook of a write, which never happens. */
      write(name: string) {
        const tool_input = { file_path: join(cwd, name), content: "" };
        const call = { tool_name: "Write", tool_input, tool_use_id: randomUUID() };
        if (!hook("PreToolUse", call).includes("deny")) hook("PostToolUse", call);
      },
      /** Has the hook judge a command, which never runs. Gives what the agent is told. */
      propose: (command: string) =>
        hook("PreToolUse", {
          tool_name: "Bash",
          tool_input: { command },
          tool_use_id: randomUUID(),
        }),
      /** Adds a model's reply to the transcript. */
      spend(usage: Record<string, number>, { model = "claude-sonnet-4-5" } = {}) {
        const message = { id: randomUUID(), model, usage };
        const line = { type: "assistant", timestamp: new Date(), sessionId: id, message };
        fs.appendFileSync(transcript, `${JSON.stringify(line)}\n`);
      },
      die: () => stop(host),
    };
  }

  /** Starts a run of `mission` in the repository `app`, with a shell script in place of an agent. */
  startRun(mission: string, script: string, flags: string[] = [], app = "app"): ChildProcess {
    this.write("bin/stand-in", `#!/bin/sh\nslug=\${SYNTAUR_ASSIGNMENT#*/}\n${script}\n`);
    fs.chmodSync(this.path("bin/stand-in"), 0o755);
    const env = { ...this.env, PATH: `${this.path("bin")}:${BIN}:${this.env.PATH}` };
    const args = ["run", "--mission", mission, "--yes", ...flags, "--", "stand-in"];
    const run = spawn(join(BIN, "syntaur"), args, { env, cwd: this.path(app), stdio: "ignore" });
    this.children.push(run);
    return run;
  }

  /** Starts the dashboard, on the port that it had before if it ran before. */
  async start(wrapper: string[] = []): Promise<void> {
    const args = ["dashboard", "--no-open", "--port", this.url.port];
    const [program, ...rest] = [...wrapper, join(BIN, "syntaur"), ...args];
    const server = spawn(program, rest, { env: this.env, cwd: this.home });
    this.server = server;
    const failed = once(server.stderr, "data").then(([text]) => `${text}`);
    const printed = await Promise.race([once(server.stdout, "data"), failed]);
    this.url = new URL(`${printed}`.match(/http:\S+/)?.[0] ?? `it did not start: ${printed}`);
  }

  stop(): Promise<void> {
    return stop(this.server);
  }

  async remove(): Promise<void> {
    await Promise.all([this.server, ...this.children].map(stop));
    if (this.hasTmux) this.tmux("start-server", ";", "kill-server");
    fs.rmSync(this.home, { recursive: true });
  }
}

async function stop(child?: ChildProcess): Promise<void> {
  if (child && child.exitCode === null && child.signalCode === null) {
    child.kill();
    await once(child, "exit");
  }
}
