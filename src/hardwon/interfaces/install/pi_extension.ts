// Written by `mem install`, and removed by `mem uninstall`. Changes to this file do not last.
// It turns pi's events into the hook JSON of the other agents. There are no type annotations, so Node can run it.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = ["mem", "hook", "pi"];
const TIMEOUT_MS = 5000;

// What hardwon has to add, or "". Nothing that goes wrong here may reach the agent.
function ask(ctx, event) {
  return new Promise((resolve) => {
    const transcript = ctx.sessionManager.getSessionFile();
    const session = ctx.sessionManager.getSessionId?.() ?? transcript ?? `process ${process.pid}`;
    const child = execFile(PROGRAM, ARGUMENTS, { timeout: TIMEOUT_MS, windowsHide: true }, (_, stdout) => resolve(stdout));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id: session, transcript_path: transcript, cwd: ctx.cwd, ...event }));
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

export default function (pi) {
  let briefDue = "startup";
  pi.on("session_start", async () => {
    briefDue = "startup";
  });
  pi.on("session_compact", async () => {
    briefDue = "compact";
  });

  pi.on("before_agent_start", async (_, ctx) => {
    if (!briefDue) return;
    const source = briefDue;
    briefDue = "";
    const content = await ask(ctx, { hook_event_name: "SessionStart", source });
    if (content) return { message: { customType: "hardwon", content, display: false } };
  });

  pi.on("tool_result", async (event, ctx) => {
    if (event.toolName !== "bash") return;
    const output = event.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    const outcome = event.isError
      ? { hook_event_name: "PostToolUseFailure", error: output }
      : { hook_event_name: "PostToolUse", tool_response: output };
    const text = await ask(ctx, { tool_name: "Bash", tool_input: event.input, ...outcome });
    if (text) return { content: [...event.content, { type: "text", text }] };
  });

  pi.on("agent_end", async (_, ctx) => {
    await ask(ctx, { hook_event_name: "Stop" });
  });
}
