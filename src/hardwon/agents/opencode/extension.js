const FILE_TOOLS = { read: "Read", edit: "Edit", write: "Write" };

function toolEvent({ tool, args }, { output, metadata }) {
  if (tool in FILE_TOOLS) return { tool_name: FILE_TOOLS[tool], tool_input: { file_path: args?.filePath } };
  if (tool === "apply_patch") return { tool_name: tool, tool_input: { command: args?.patchText } };
  if (tool === "bash") return { tool_name: "Bash", tool_input: args, tool_response: { output, exit_code: metadata?.exit ?? null } };
}

export const Hardwon = async ({ directory }) => {
  const parents = new Map();
  const briefed = new Set();
  const about = (session) =>
    parents.get(session)
      ? { session_id: parents.get(session), agent_id: session, cwd: directory }
      : { session_id: session, cwd: directory };

  async function briefIfDue(session) {
    if (briefed.has(session)) return "";
    briefed.add(session);
    return ask({ ...about(session), hook_event_name: "SessionStart" });
  }

  return {
    config: async (config) => {
      config.mcp = { hardwon: { type: "local", command: HARDWON.mcp, environment: HARDWON.env }, ...config.mcp };
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = joined(...parts.map((part) => part.type === "text" && !part.synthetic && part.text));
      const brief = await briefIfDue(sessionID);
      const text = joined(brief, await ask({ ...about(sessionID), hook_event_name: "UserPromptSubmit", prompt }));
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}h`; // parts are kept in the order of their ids
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.after": async (call, result) => {
      const ours = toolEvent(call, result);
      if (!ours) return;
      const brief = await briefIfDue(call.sessionID);
      const text = joined(brief, await ask({ ...about(call.sessionID), hook_event_name: "PostToolUse", ...ours }));
      if (text) result.output += `\n${text}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      briefed.delete(sessionID);
      await ask({ ...about(sessionID), hook_event_name: "PreCompact" });
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.idle") await ask({ ...about(properties.sessionID), hook_event_name: "Stop" });
    },
  };
};
