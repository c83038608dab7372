// Written by `mem install`, and removed by `mem uninstall`. Changes to this file do not last.
import { execFile } from "node:child_process";

const HARDWON = { hook: ["mem"], mcp: ["mem"], env: {}, timeout: 0 };

// Hands `mem hook` an event in Claude Code's form, and gives what hardwon has to add, or "".
// Nothing that goes wrong here may reach the agent.
function ask(event) {
  return new Promise((resolve) => {
    const [program, ...words] = HARDWON.hook;
    const options = { timeout: HARDWON.timeout, windowsHide: true };
    const child = execFile(program, words, options, (_, stdout) => resolve(stdout));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

const joined = (...texts) => texts.filter(Boolean).join("\n");

