"""Each real agent: the settings that point it at the mock model, its command line, and how its model calls tools."""

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from support.real.model import Request
from support.real.sandbox import MEM, Sandbox
from support.real.wire import Reply

KEY = "dummy-key"
ALLOWED = ("python3", "cp", "tail", "sleep", "mem")
DONE = Reply("Done.")


class Program:
    name: str
    has_subagents = compacts = marks_scripts = True

    def __init__(self, root: Path) -> None:
        self.box = Sandbox(root, self.name)
        self.configure()

    def install(self) -> None:
        self.box.mem("install", self.name)
        self.trust_hooks()

    def talk(self, prompt: str, replies: Iterable[Reply], resume: bool = False, **others: list[Reply]) -> list[Request]:
        """One run in the broken project. Request N carries the result of reply N - 1. `others` are for subagents."""
        self.box.run("sh", "-c", "git checkout -q . && git clean -qfX .")
        self.box.mock.play({prompt: replies, **others})
        self.box.run(*self.command(prompt, resume))
        self.box.await_ingest()
        return [request for request in self.box.mock.requests if request.script == prompt]

    def compact(self) -> None:
        """Unless a full context does that by itself."""

    def trust_hooks(self) -> None:
        """What a person must do after hooks were added."""

    def shell(self, command: str) -> Reply:
        return Reply(tool="bash", arguments={"command": command, "description": "Run it"})


class ClaudeCode(Program):
    name = "claude-code"

    def configure(self) -> None:
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
        self.box.env |= {"ANTHROPIC_BASE_URL": self.box.mock.url, "ANTHROPIC_API_KEY": KEY} | dict.fromkeys(quiet, "1")
        allow = ["Edit", *(f"Bash({program} *)" for program in ALLOWED)]
        settings = {"permissions": {"defaultMode": "default", "allow": allow}}
        self.box.write(self.box.home / ".claude/settings.json", settings)

    def command(self, prompt, resume):
        return ["claude", "-p", *["--continue"] * resume, prompt]

    def shell(self, command, **options):
        return Reply(tool="Bash", arguments={"command": command, **options})

    def edit(self, path, old, new):
        file = {"file_path": str(self.box.project / path)}
        change = file | {"old_string": old, "new_string": new}
        return [Reply(tool="Read", arguments=file), Reply(tool="Edit", arguments=change)]

    def search(self, text, server="hardwon"):
        load = Reply(tool="ToolSearch", arguments={"query": f"select:mcp__{server}__search", "max_results": 1})
        return [load, Reply(tool=f"mcp__{server}__search", arguments={"text": text})]

    def subagent(self, task):
        given = {"description": "Run it", "prompt": task, "subagent_type": "general-purpose"}
        return [Reply(tool="Agent", arguments=given)]

    def compact(self):
        self.talk("/compact", [], resume=True)

    def add_plugin(self, repository):
        self.box.run("claude", "plugin", "marketplace", "add", repository)
        self.box.run("claude", "plugin", "install", "hardwon@hardwon")


class Codex(Program):
    """With its default model, which calls every tool from a script."""

    name = "codex"
    CONFIG = """model_provider = "mock"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
model_auto_compact_token_limit = 100000
sandbox_workspace_write.writable_roots = ["{box.store}"]
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{box.mock.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects."{box.project}"]
trust_level = "trusted"
"""

    def configure(self) -> None:
        self.box.env["MOCK_KEY"] = KEY
        self.config = self.box.home / ".codex/config.toml"
        self.box.write(self.config, self.CONFIG.format(box=self.box))

    def command(self, prompt, resume):
        return ["codex", "exec", *["resume", "--last"] * resume, prompt]

    def call(self, tool, arguments):
        patient = '// @exec: {"yield_time_ms": 90000}'  # or on a busy machine a script returns before its command
        return Reply(tool="exec", arguments=f"{patient}\ntext(await tools.{tool}({json.dumps(arguments)}));")

    def shell(self, command):
        return self.call("exec_command", {"cmd": command, "yield_time_ms": 30_000, "login": False})

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return [self.call("apply_patch", patch)]

    def search(self, text):
        return [self.call("mcp__hardwon__search", {"text": text})]

    def subagent(self, task):
        spawn = {"task_name": "runner", "message": task, "fork_turns": "none"}
        wait = Reply(tool="wait_agent", namespace="collaboration", arguments={"timeout_ms": 120_000})
        return [Reply(tool="spawn_agent", namespace="collaboration", arguments=spawn), wait]

    def add_plugin(self, repository):
        self.box.run("codex", "plugin", "marketplace", "add", repository)
        self.box.run("codex", "plugin", "add", "hardwon@hardwon")
        self.trust_hooks()

    def trust_hooks(self):
        """Saves in this temporary home what `/hooks` saves when a person trusts each hook."""
        trust = {}
        for hook in self._ask("hooks/list", {"cwds": [str(self.box.project)]})["data"][0]["hooks"]:
            hashes = hook["currentHash"].split("/")  # the second is of a plug-in's files
            trust[hook["key"]] = dict(zip(("trusted_hash", "trusted_content_hash"), hashes, strict=False))
        self._ask("config/value/write", {"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"})

    def _ask(self, method, params):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        command = ["timeout", "120", "codex", "app-server"]
        with subprocess.Popen(command, env=self.box.env, cwd=self.box.project, **streams) as server:
            hello = {"clientInfo": {"name": "test", "version": "0"}}
            for number, (name, given) in enumerate([("initialize", hello), (method, params)]):
                print(json.dumps({"id": number, "method": name, "params": given}), file=server.stdin, flush=True)
                answer = next(message for message in map(json.loads, server.stdout) if message.get("id") == number)
        return answer["result"]


class Pi(Program):
    name = "pi"
    has_subagents = marks_scripts = False

    def configure(self) -> None:
        self.box.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
        mock = {"baseUrl": self.box.mock.url, "api": "anthropic-messages", "apiKey": KEY, "models": [{"id": "mock"}]}
        self.box.write(self.box.home / ".pi/agent/models.json", {"providers": {"mock": mock}})
        settings = {"defaultProvider": "mock", "defaultModel": "mock", "defaultTools": ["+codemode"]}
        self.box.write(self.box.home / ".pi/agent/settings.json", settings | {"compaction": {"keepRecentTokens": 1}})

    def command(self, prompt, resume):
        return ["pi", "-p", *["--continue"] * resume, prompt]

    def shell(self, command):
        return Reply(tool="bash", arguments={"command": command})

    def script(self, command, printed=""):
        code = f"const result = await tools.bash({json.dumps({'command': command})}); text({printed or 'result'});"
        return Reply(tool="codemode", arguments={"code": code})

    def edit(self, path, old, new):
        return [Reply(tool="edit", arguments={"path": path, "edits": [{"oldText": old, "newText": new}]})]

    def search(self, text):
        return [Reply(tool="mcp__hardwon__search", arguments={"text": text})]


class Gemini(Program):
    name = "gemini"
    has_subagents = compacts = marks_scripts = False
    POLICY = f"""[[rule]]
toolName = "run_shell_command"
commandPrefix = {json.dumps(ALLOWED)}
allowRedirection = true
decision = "allow"
priority = 100
"""

    def configure(self) -> None:
        box, folder = self.box, self.box.home / ".gemini"
        box.env |= {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": box.mock.url, "GEMINI_CLI_NO_RELAUNCH": "true"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-pro"},
            "tools": {"allowed": ["replace"]},
        }
        box.write(folder / "settings.json", f"// A comment.\n{json.dumps(settings, indent=2)}")
        box.write(folder / "policies/scripts.toml", self.POLICY)
        box.write(folder / "trustedFolders.json", {str(box.project): "TRUST_FOLDER"})

    def command(self, prompt, resume):
        return ["gemini", *["--resume", "latest"] * resume, "-p", prompt]

    def shell(self, command):
        return Reply(tool="run_shell_command", arguments={"command": command})

    def edit(self, path, old, new):
        change = {"file_path": path, "instruction": "Add the price.", "old_string": old, "new_string": new}
        return [Reply(tool="replace", arguments=change)]

    def search(self, text):
        return [Reply(tool="mcp_hardwon_search", arguments={"text": text})]


class OpenCode(Program):
    name = "opencode"

    def configure(self) -> None:
        box, off = self.box, ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        box.env |= {f"OPENCODE_DISABLE_{what}": "true" for what in off}
        box.env |= {"npm_config_offline": "true", "npm_config_fetch_retries": "0", "PWD": str(box.project)}
        mock = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{box.mock.url}/v1", "apiKey": KEY},
            "models": {"mock": {"limit": {"context": 128_000, "output": 16_000}}},
        }
        permission = {"edit": "allow", "bash": {"*": "ask"} | {f"{program} *": "allow" for program in ALLOWED}}
        settings = {"provider": {"mock": mock}, "model": "mock/mock", "permission": permission}
        box.write(box.home / ".config/opencode/opencode.json", settings)

    def command(self, prompt, resume):
        return ["opencode", "run", *["--continue"] * resume, *prompt.split()]

    def edit(self, path, old, new):
        file = {"filePath": str(self.box.project / path)}
        change = file | {"oldString": old, "newString": new}
        return [Reply(tool="read", arguments=file), Reply(tool="edit", arguments=change)]

    def search(self, text):
        return [Reply(tool="hardwon_search", arguments={"text": text})]

    def subagent(self, task):
        return [Reply(tool="task", arguments={"description": "Run it", "prompt": task, "subagent_type": "general"})]


class Copilot(Program):
    name = "copilot"
    compacts = marks_scripts = False

    def configure(self) -> None:
        self.box.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.box.mock.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "mock",
        }

    def command(self, prompt, resume):
        allowed = [f"--allow-tool={tool}" for tool in ("write", *(f"shell({program}:*)" for program in ALLOWED))]
        return ["copilot", *allowed, f"--add-dir={Path(MEM).parent}", *["--continue"] * resume, "-p", prompt]

    def edit(self, path, old, new):
        return [Reply(tool="edit", arguments={"path": str(self.box.project / path), "old_str": old, "new_str": new})]

    def search(self, text):
        return [Reply(tool="hardwon-search", arguments={"text": text})]

    def subagent(self, task):
        given = {"name": "runner", "description": "Run it", "prompt": task, "agent_type": "task", "mode": "sync"}
        return [Reply(tool="task", arguments=given)]


def chosen(*only: type[Program], able: str = "name") -> list[type[Program]]:
    """Those that `.ci/agents` was asked for, among `only` if given, for which the attribute `able` is true."""
    names = os.environ["HARDWON_AGENT_NAMES"].split()
    return [kind for kind in only or Program.__subclasses__() if kind.name in names and getattr(kind, able)]
