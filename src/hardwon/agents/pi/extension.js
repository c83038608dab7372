const FILE_TOOLS = { read: "Read", edit: "Edit", write: "Write" };

function about(ctx) {
  const transcript = ctx.sessionManager.getSessionFile();
  const session = ctx.sessionManager.getSessionId?.() ?? transcript ?? `process ${process.pid}`;
  return { session_id: session, transcript_path: transcript, cwd: ctx.cwd };
}

function toolEvent({ toolName, input, content, isError }) {
  if (toolName in FILE_TOOLS && !isError)
    return { hook_event_name: "PostToolUse", tool_name: FILE_TOOLS[toolName], tool_input: { file_path: input.path } };
  if (toolName !== "bash" && toolName !== "powershell") return;
  const output = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  const call = { tool_name: "Bash", tool_input: input };
  return isError
    ? { hook_event_name: "PostToolUseFailure", ...call, error: output }
    : { hook_event_name: "PostToolUse", ...call, tool_response: output };
}

export default function (pi) {
  const [command, ...args] = HARDWON.mcp;
  pi.registerMcpServer?.("hardwon", { command, args, env: HARDWON.env, exposure: "direct" }); // since pi 1
  const message = (content) => ({ customType: "hardwon", content, display: false });

  let briefDue = true;
  pi.on("session_start", async () => {
    briefDue = true;
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const brief = briefDue && (await ask({ ...about(ctx), hook_event_name: "SessionStart" }));
    briefDue = false;
    const text = joined(brief, await ask({ ...about(ctx), hook_event_name: "UserPromptSubmit", prompt }));
    if (text) return { message: message(text) };
  });

  // At once, because pi compacts in the middle of a run too, and may end before the next prompt.
  pi.on("session_compact", async (_, ctx) => {
    const brief = await ask({ ...about(ctx), hook_event_name: "SessionStart", source: "compact" });
    if (brief) pi.sendMessage(message(brief), { triggerTurn: false });
  });

  // The model never sees the result of a call that a script made, so its text waits for the script's own result.
  const held = new Map();
  pi.on("tool_result", async (event, ctx) => {
    const ours = toolEvent(event);
    const text = joined(held.get(event.toolCallId), ours && (await ask({ ...about(ctx), ...ours })));
    held.delete(event.toolCallId);
    if (!text) return;
    if (event.parentToolCallId) held.set(event.parentToolCallId, joined(held.get(event.parentToolCallId), text));
    else return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent };
  });

  pi.on("agent_end", async (_, ctx) => {
    await ask({ ...about(ctx), hook_event_name: "Stop" });
  });
}
