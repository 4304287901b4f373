"""Anthropic's, Google's and Bedrock's APIs and OpenAI's Responses API on loopback.

Each answers from a script, as `ModelServer` does, and refuses what its provider's reference says it refuses.
A signature is a hash of what it signs, so reasoning that comes back changed, or from another API, is refused.
"""

import base64
import hashlib
import itertools
import json
import re
import struct
import zlib
from dataclasses import dataclass

from tests.support.model_server import ModelServer, Raw

KEY = "dummy-key-0123456789"
FRESH, CACHE_READ, CACHE_WRITE, OUTPUT = 10, 700, 90, 5
BAD_SIGNATURE = "messages.1.content.0: Invalid `signature` in `thinking` block"
JSON = {"Content-Type": "application/json"}


@dataclass
class Thought:
    text: str


class Refused(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refused(message)


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def sse(kind=None, **data):
    head = f"event: {kind}\n" if kind else ""
    return f"{head}data: {json.dumps({'type': kind, **data} if kind else data)}\n\n".encode()


class ProviderServer(ModelServer):
    """A step is text, a `Thought`, a `(name, arguments)` call, a list of those, or a `Raw`."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.origin = self.url.removesuffix("/v1")
        self._numbers = itertools.count(1)

    def respond(self, body):
        try:
            self.check_schemas(body)
            self.check(body)
        except Refused as refusal:
            return self.error(400, str(refusal))
        step = self.script(body) if callable(self.script) else self.script.pop(0)
        return step if isinstance(step, Raw) else self.reply(step)

    def reply(self, step, cut_off=False):
        """The last `ENDING` of its pieces say that the reply is whole."""
        return Raw(list(self.pieces(step if isinstance(step, list) else [step], cut_off)))

    def sign(self, text):
        return base64.b64encode(hashlib.sha256(f"{self.NAME} {text}".encode()).digest()).decode()

    def check_schemas(self, body):
        for schema in self.schemas(body):
            require(schema.get("type") == "object", "a tool's schema must be of type object")
            require(not {"oneOf", "allOf", "anyOf"} & set(schema), "no oneOf, allOf, or anyOf at the top level")

    def check_pairs(self, turns, pattern):
        """`turns` holds each turn's role, the ids of its calls and the ids of its results."""
        waiting, seen = [], set()
        for role, calls, results in turns:
            require(results == waiting, "each call must have its result in the next turn")
            waiting = calls if role == "assistant" else []
            for call_id in calls:
                require(re.fullmatch(pattern, call_id), f"call id {call_id} should match {pattern}")
                require(call_id not in seen, "call ids must be unique")
                seen.add(call_id)


class Anthropic(ProviderServer):
    NAME, ENDING = "anthropic:claude-haiku-4-5", 2
    KEY_VARIABLE = "ANTHROPIC_API_KEY"
    TOO_LONG = "prompt is too long: 210000 tokens > 200000 maximum"

    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.origin, "ANTHROPIC_API_KEY": KEY}

    def schemas(self, body):
        return [tool["input_schema"] for tool in body.get("tools", [])]

    def check(self, body):
        require("max_tokens" in body, "max_tokens: Field required")
        require(body.get("messages"), "messages: at least one message is required")
        require(json.dumps(body).count('"cache_control"') <= 4, "at most 4 blocks with cache_control")
        turns = []
        for message in body["messages"]:
            blocks = message["content"]
            require(blocks, "messages must have non-empty content")
            require(blocks[-1]["type"] != "thinking", "The final block in an assistant message cannot be `thinking`.")
            for block in [*blocks, *(inner for outer in blocks for inner in outer.get("content", []))]:
                require(block["type"] != "text" or block["text"].strip(), "text blocks must contain non-whitespace")
                if block["type"] == "thinking":
                    require(block["signature"] == self.sign(block["thinking"]), BAD_SIGNATURE)
            calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
            turns.append((message["role"], calls, [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"]))
        self.check_pairs(turns, r"[a-zA-Z0-9_-]+")

    def pieces(self, parts, cut_off):
        usage = {"input_tokens": FRESH, "output_tokens": 1}
        usage |= {"cache_read_input_tokens": CACHE_READ, "cache_creation_input_tokens": CACHE_WRITE}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-haiku-4-5", "content": []}
        yield sse("message_start", message=message | {"stop_reason": None, "stop_sequence": None, "usage": usage})
        yield sse("ping")
        for index, part in enumerate(parts):
            if isinstance(part, Thought):
                block = {"type": "thinking", "thinking": "", "signature": ""}
                deltas = [{"type": "thinking_delta", "thinking": half} for half in halves(part.text)]
                deltas.append({"type": "signature_delta", "signature": self.sign(part.text)})
            elif isinstance(part, str):
                block, deltas = {"type": "text", "text": ""}, [{"type": "text_delta", "text": h} for h in halves(part)]
            elif isinstance(part, dict):
                block, deltas = part, []
            else:
                block = {"type": "tool_use", "id": f"toolu_{next(self._numbers)}", "name": part[0], "input": {}}
                written = halves(json.dumps(part[1]))[: 1 if cut_off else 2]
                deltas = [{"type": "input_json_delta", "partial_json": half} for half in ("", *written)]
            yield sse("content_block_start", index=index, content_block=block)
            yield from (sse("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield sse("content_block_stop", index=index)
        reason = "max_tokens" if cut_off else "tool_use" if isinstance(parts[-1], tuple) else "end_turn"
        usage["output_tokens"] = OUTPUT  # the counts are cumulative, so those of the input come again
        yield sse("message_delta", delta={"stop_reason": reason, "stop_sequence": None}, usage=usage)
        yield sse("message_stop")

    def error(self, status, message, headers=None):
        kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
        body = {"type": "error", "error": {"type": kinds.get(status, "api_error"), "message": message}}
        return Raw([json.dumps(body).encode()], status, JSON | (headers or {}))

    def overloaded(self):
        return sse("error", error={"type": "overloaded_error", "message": "Overloaded"})


class Google(ProviderServer):
    NAME, ENDING = "google:gemini-3-flash-preview", 1
    KEY_VARIABLE = "GEMINI_API_KEY"
    TOO_LONG = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
    PLACEHOLDERS = (b"skip_thought_signature_validator", b"context_engineering_is_the_way_to_go")

    def environment(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.origin, "GEMINI_API_KEY": KEY}

    def schemas(self, body):
        declared = [each for tool in body.get("tools", []) for each in tool["functionDeclarations"]]
        return [each.get("parametersJsonSchema") or each["parameters_json_schema"] for each in declared]

    def check(self, body):
        waiting = []
        for content in body["contents"]:
            results = [part["functionResponse"]["name"] for part in content["parts"] if "functionResponse" in part]
            require(results == waiting, "the number of function response parts must equal that of the call parts")
            calls = [part for part in content["parts"] if "functionCall" in part]
            waiting = [part["functionCall"]["name"] for part in calls]
            if calls:
                given = calls[0].get("thoughtSignature", "")
                require(given, "Function call is missing a thought_signature")
                valid = (base64.b64decode(self.sign(waiting[0])), *self.PLACEHOLDERS)
                require(
                    given.encode() in valid or base64.urlsafe_b64decode(given) in valid, "Corrupted thought signature"
                )

    def pieces(self, parts, cut_off):
        signed = False
        for part in parts:
            if isinstance(part, tuple):
                written = [{"functionCall": {"name": part[0], "args": part[1]}}]
                if not signed:  # of parallel calls, only the first is signed
                    written[0]["thoughtSignature"], signed = self.sign(part[0]), True
            elif isinstance(part, Thought):
                written = [{"text": half, "thought": True} for half in halves(part.text)]
            else:
                written = [{"text": half} for half in halves(part)]
            yield from (self._chunk(each, usageMetadata={"promptTokenCount": FRESH}) for each in written)
        usage = {"promptTokenCount": FRESH + CACHE_READ + CACHE_WRITE, "cachedContentTokenCount": CACHE_READ}
        usage |= {"candidatesTokenCount": OUTPUT - 2, "thoughtsTokenCount": 2}
        yield self._chunk({"text": ""}, {"finishReason": "MAX_TOKENS" if cut_off else "STOP"}, usageMetadata=usage)

    def _chunk(self, part, ending=None, **fields):
        candidate = {"content": {"role": "model", "parts": [part]}, "index": 0, **(ending or {})}
        return sse(candidates=[candidate], modelVersion="gemini-3-flash-preview", responseId="r1", **fields).replace(
            b"\n", b"\r\n"
        )

    def error(self, status, message, headers=None, **fields):
        names = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}
        body = {"error": {"code": status, "message": message, "status": names.get(status, "INTERNAL"), **fields}}
        return Raw([json.dumps(body).encode()], status, JSON | (headers or {}))

    def overloaded(self):
        """It comes as bare JSON, not as an event."""
        body = {"error": {"code": 503, "message": "Overloaded", "status": "UNAVAILABLE"}}
        return json.dumps(body, indent=2).encode() + b"\n"


def frame(kind, payload, message_type="event"):
    """One message of AWS's binary event stream."""
    named = {":message-type": message_type, f":{message_type}-type": kind, ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
        for name, value in named.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


class Bedrock(ProviderServer):
    NAME, ENDING = "bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0", 2
    KEY_VARIABLE = "AWS_BEARER_TOKEN_BEDROCK"
    TOO_LONG = "Input is too long for requested model."

    def environment(self):
        credentials = {"AWS_ACCESS_KEY_ID": "DUMMYKEYID", "AWS_SECRET_ACCESS_KEY": KEY}
        return {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.origin, "AWS_REGION": "us-east-1", **credentials}

    def schemas(self, body):
        tools = body.get("toolConfig", {}).get("tools", [])
        return [tool["toolSpec"]["inputSchema"]["json"] for tool in tools if "toolSpec" in tool]

    def check(self, body):
        roles = [message["role"] for message in body["messages"]]
        require(roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "roles must alternate")
        turns = []
        for message in body["messages"]:
            blocks = message["content"]
            for block in blocks:
                require("text" not in block or block["text"].strip(), "The text field in the ContentBlock is blank")
                if thought := block.get("reasoningContent", {}).get("reasoningText"):
                    require(thought["signature"] == self.sign(thought["text"]), BAD_SIGNATURE)
            calls = [block["toolUse"] for block in blocks if "toolUse" in block]
            require(not calls or "toolConfig" in body, "The toolConfig field must be defined when using toolUse")
            require(all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", call["name"]) for call in calls), "invalid tool name")
            results = [block["toolResult"]["toolUseId"] for block in blocks if "toolResult" in block]
            turns.append((message["role"], [call["toolUseId"] for call in calls], results))
        self.check_pairs(turns, r"[a-zA-Z0-9_.:-]{1,64}")

    def pieces(self, parts, cut_off):
        yield frame("messageStart", {"role": "assistant"})
        for index, part in enumerate(parts):
            at = {"contentBlockIndex": index}
            if isinstance(part, Thought):
                deltas = [{"reasoningContent": {"text": half}} for half in halves(part.text)]
                deltas.append({"reasoningContent": {"signature": self.sign(part.text)}})
            elif isinstance(part, str):
                deltas = [{"text": half} for half in halves(part)]
            else:
                start = {"toolUse": {"toolUseId": f"tooluse_{next(self._numbers)}", "name": part[0]}}
                yield frame("contentBlockStart", at | {"start": start})
                deltas = [{"toolUse": {"input": half}} for half in halves(json.dumps(part[1]))[: 1 if cut_off else 2]]
            yield from (frame("contentBlockDelta", at | {"delta": delta}) for delta in deltas)
            yield frame("contentBlockStop", at)
        reason = "max_tokens" if cut_off else "tool_use" if isinstance(parts[-1], tuple) else "end_turn"
        yield frame("messageStop", {"stopReason": reason})
        usage = {"inputTokens": FRESH, "outputTokens": OUTPUT, "totalTokens": FRESH + CACHE_READ + CACHE_WRITE + OUTPUT}
        usage |= {"cacheReadInputTokens": CACHE_READ, "cacheWriteInputTokens": CACHE_WRITE}
        yield frame("metadata", {"usage": usage, "metrics": {"latencyMs": 1}})

    def error(self, status, message, headers=None):
        kinds = {400: "ValidationException", 401: "UnrecognizedClientException", 429: "ThrottlingException"}
        kind = {"x-amzn-ErrorType": kinds.get(status, "InternalServerException")}
        return Raw([json.dumps({"message": message}).encode()], status, JSON | kind | (headers or {}))

    def overloaded(self):
        return frame("serviceUnavailableException", {"message": "Overloaded"}, "exception")


class Responses(ProviderServer):
    NAME, ENDING = "openai-responses:gpt-5.5", 1
    KEY_VARIABLE = "OPENAI_API_KEY"
    TOO_LONG = "Your input exceeds the context window of this model. Please adjust your input and try again."

    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}

    def schemas(self, body):
        return [tool["parameters"] for tool in body.get("tools", [])]

    def check(self, body):
        calls, results = (
            [item["call_id"] for item in body["input"] if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        require(calls == results, "No tool output found for function call")
        require(len(set(calls)) == len(calls) and all(len(each) <= 64 for each in calls), "Invalid call_id")
        for item, after in itertools.pairwise([*body["input"], {}]):
            if item.get("type") == "reasoning":
                said = f"The encrypted content for item {item['id']} could not be verified."
                require(item["encrypted_content"] == self.sign(item["id"]), said)
                require(after.get("id"), f"Item '{item['id']}' was provided without its required following item.")

    def pieces(self, parts, cut_off):
        response = {"id": f"resp_{next(self._numbers)}", "object": "response", "created_at": 1, "model": "gpt-5.5"}
        yield sse("response.created", response=response | {"status": "in_progress", "output": []})
        output = []
        for index, part in enumerate(parts):
            empty, filled, event, deltas = self._item(part, next(self._numbers), cut_off)
            at = {"item_id": empty["id"], "output_index": index, "summary_index": 0, "content_index": 0}
            yield sse("response.output_item.added", output_index=index, item=empty)
            yield from (sse(f"response.{event}.delta", **at, delta=delta, logprobs=[]) for delta in deltas)
            whole = {"arguments" if isinstance(part, tuple) else "text": "".join(deltas)}
            yield sse(f"response.{event}.done", **at, **whole, logprobs=[])
            output.append(empty | filled)
            yield sse("response.output_item.done", output_index=index, item=output[-1])
        total = FRESH + CACHE_READ + CACHE_WRITE
        usage = {"input_tokens": total, "input_tokens_details": {"cached_tokens": CACHE_READ}, "output_tokens": OUTPUT}
        usage |= {"output_tokens_details": {"reasoning_tokens": 2}, "total_tokens": total + OUTPUT}
        status, why = ("incomplete", {"reason": "max_output_tokens"}) if cut_off else ("completed", None)
        response |= {"status": status, "incomplete_details": why, "output": output, "usage": usage}
        yield sse(f"response.{status}", response=response)

    def _item(self, part, number, cut_off):
        if isinstance(part, Thought):
            empty = {"type": "reasoning", "id": f"rs_{number}", "summary": []}
            summary = [{"type": "summary_text", "text": part.text}]
            filled = {"summary": summary, "encrypted_content": self.sign(empty["id"])}
            return empty, filled, "reasoning_summary_text", halves(part.text)
        if isinstance(part, str):
            empty = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": []}
            filled = {"content": [{"type": "output_text", "text": part, "annotations": []}], "status": "completed"}
            return empty, filled, "output_text", halves(part)
        empty = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}", "name": part[0]}
        written = halves(json.dumps(part[1]))[: 1 if cut_off else 2]
        return empty | {"arguments": ""}, {"arguments": "".join(written)}, "function_call_arguments", written

    def error(self, status, message, headers=None):
        return Raw([json.dumps({"error": {"message": message}}).encode()], status, JSON | (headers or {}))

    def overloaded(self):
        return sse("error", code="server_error", message="Overloaded", param=None)

    def failures(self, code, message):
        """The API accepts a stream first, and then reports a failure in either of these ways."""
        created, error = self.reply("").pieces[0], {"code": code, "message": message}
        failed = {"id": "resp_1", "created_at": 1, "model": "gpt-5.5", "output": [], "status": "failed", "error": error}
        return [Raw([created, last]) for last in (sse("error", error=error), sse("response.failed", response=failed))]
