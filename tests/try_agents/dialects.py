"""The three services' wire formats, as far as the programs need them."""

import json
import shlex
import time
from uuid import uuid4

from try_agents.steps import CallMcp, Say, Shell, Write

INPUT_TOKENS, OUTPUT_TOKENS = 1_000, 50
LIMIT_SECONDS = 5


class Anthropic:
    """For Claude Code, and for OpenCode with Anthropic as its provider."""

    def tools(self, request):
        return [tool["name"] for tool in request.get("tools", [])]

    def events(self, step, request):
        message = {
            "id": f"msg_{uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1},
        }
        if isinstance(step, Say):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
        else:
            name, arguments = self._call(step, self.tools(request))
            block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        ending = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]

    def _call(self, step, tools):
        match step:
            case Shell(command):
                return named(tools, "bash"), {"command": command, "description": "Run it"}
            case Write(path, text):
                key = "file_path" if "Write" in tools else "filePath"
                return named(tools, "write"), {key: path, "content": text}
            case CallMcp(tool, arguments):
                return named(tools, tool), arguments

    def refusal(self, why):
        status, kind, message = {
            "limit": (429, "rate_limit_error", "You have reached your rate limit."),
            "key": (401, "authentication_error", "invalid x-api-key"),
            "credit": (400, "invalid_request_error", "Your credit balance is too low."),
            "context": (400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000"),
        }[why]
        headers = {"x-should-retry": "false", "retry-after": "1"}
        if why == "limit":
            headers |= {
                "anthropic-ratelimit-unified-status": "rejected",
                "anthropic-ratelimit-unified-representative-claim": "five_hour",
                "anthropic-ratelimit-unified-reset": str(int(time.time()) + LIMIT_SECONDS),
            }
        return status, headers, {"type": "error", "error": {"type": kind, "message": message}}


class OpenAi:
    def tools(self, request):
        return [
            f"{tool['name']}/{inner['name']}" if inner else tool.get("name", "")
            for tool in request.get("tools", [])
            for inner in tool.get("tools", [None])
        ]

    def events(self, step, request):
        if isinstance(step, Say):
            content = [{"type": "output_text", "text": step.text}]
            item = {"type": "message", "role": "assistant", "content": content}
        else:
            name, arguments = self._call(step, self.tools(request))
            namespace, _, name = name.rpartition("/")
            item = {"type": "function_call", "call_id": uuid4().hex, "name": name}
            item |= {"arguments": json.dumps(arguments), "namespace": namespace or None}
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        response = {"id": uuid4().hex, "usage": usage | {"total_tokens": sum(usage.values())}}
        return [
            {"type": "response.created", "response": {"id": response["id"]}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    def _call(self, step, tools):
        match step:
            case Shell(command):
                return named(tools, "exec_command"), {"cmd": command, "login": False}
            case Write(path, text):
                return self._call(Shell(f"printf %s {shlex.quote(text)} > {path}"), tools)
            case CallMcp(tool, arguments):
                return named(tools, tool), arguments

    def refusal(self, why):
        status, code = {
            "limit": (429, "usage_limit_reached"),
            "key": (401, "invalid_api_key"),
            "credit": (429, "insufficient_quota"),
            "context": (400, "context_length_exceeded"),
        }[why]
        error = {"type": code, "code": code, "message": code.replace("_", " ")}
        return status, {}, {"error": error | {"resets_at": int(time.time()) + LIMIT_SECONDS}}


class Google:
    def tools(self, request):
        groups = request.get("tools", [])
        return [tool["name"] for group in groups for tool in group.get("functionDeclarations", [])]

    def events(self, step, request):
        match step:
            case Say(text):
                part = {"text": text}
            case Shell(command):
                part = self._call("run_shell_command", {"command": command})
            case Write(path, text):
                part = self._call("write_file", {"file_path": path, "content": text})
            case CallMcp(tool, arguments):
                part = self._call(named(self.tools(request), tool), arguments)
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return [{"candidates": [candidate], "usageMetadata": usage}]

    def _call(self, name, arguments):
        return {"functionCall": {"name": name, "args": arguments}}

    def refusal(self, why):
        status, message = {
            "limit": (429, "You exceeded your current quota."),
            "key": (400, "API key not valid. Please pass a valid API key."),
            "credit": (403, "This API method requires billing to be enabled."),
            "context": (400, "The input token count exceeds the maximum number of tokens allowed."),
        }[why]
        daily = {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
        }
        details = [daily] if why == "limit" else []
        return status, {}, {"error": {"code": status, "message": message, "details": details}}


def named(tools, ending):
    """Each program has its own prefix for an MCP tool. One that is missing gets its error."""
    fitting = [name for name in tools if name.lower().endswith(ending)]
    return min(fitting, key=len, default=ending)


def dialect_of(path):
    if path.endswith("/messages"):
        return Anthropic()
    if path.endswith("/responses"):
        return OpenAi()
    return Google() if path.endswith(":streamGenerateContent") else None
