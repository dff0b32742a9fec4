"""A model provider on loopback. It speaks the wire format that the request's path asks for.

    server.connect(project, {"clear": {"assertion": "The page is clear."}})
    server.queue(Answer(status=429), verdict("fail"))   # the next two requests
    server.script = lambda request: verdict("fail" if "soon" in request.prompt else "pass")

A reply is an Answer, or its `content`: text, or a mapping to send as JSON.
"""

import collections
import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "loopback-key-5f1c9e7a2b"
KEY_VARIABLE = "LOOPBACK_KEY"
MODEL = "test-model"
INPUT_TOKENS = 100
OUTPUT_TOKENS = 20


def verdict(match="pass", confidence=0.95, **fields):
    """A judge's reply."""
    texts = {"claim": "The claim.", "observed": "What was seen.", "reasoning": "The reason."}
    return texts | {"quote": None, "match": match, "confidence": confidence} | fields


class Answer(NamedTuple):
    content: object = ""  # with an error status, the error's message
    status: int = 200
    headers: tuple | dict = ()
    delay: float | None = None  # in seconds, in place of the server's
    stop: str = "end"  # or "length", or "refusal"


class Request(NamedTuple):
    path: str
    headers: dict  # by lower-case name
    body: dict
    at: float  # by time.monotonic

    @property
    def model(self):
        return self.body.get("model")

    @property
    def prompt(self):
        """The text of every message, the system's first."""
        names = ("system", "system_instruction", "systemInstruction", "messages", "contents")
        return "\n".join(_texts([self.body.get(name) for name in names]))


def _texts(value):
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        return _texts([value.get(name) for name in ("content", "parts", "text")])
    return [text for item in value or () for text in _texts(item)]


class ModelServer:
    def __init__(self, script=lambda request: verdict(), delay=0):
        self.script = script
        self.delay = delay
        self.requests = []
        self.peak = 0  # the most requests that were in flight at once
        self._in_flight = 0
        self._queue = collections.deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def queue(self, *replies):
        """Replies for the next requests, ahead of the script."""
        self._queue.extend(replies)

    def asked(self, text):
        """The requests whose prompt holds this text."""
        return [request for request in self.requests if text in request.prompt]

    def provider(self, name="openai", **settings):
        """The entry for `providers.<name>` that leads here."""
        versioned = name in ("openai", "llama-cpp")
        url = f"{self.url}/v1" if versioned else self.url
        return {"baseUrl": url, "apiKeyEnv": KEY_VARIABLE, **settings}

    def connect(
        self, project, evals=None, provider="openai", model=MODEL, entry=(), root=(), **settings
    ):
        """`Project.configure`, with this server as the model. `entry` adds to the provider's."""
        project.env[KEY_VARIABLE] = KEY
        root = dict(root)
        providers = {"provider": provider, "model": model}
        providers[provider] = self.provider(provider, **dict(entry))
        root["providers"] = providers | root.get("providers", {})
        return project.configure(evals, root, **settings)

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
            reply = self._queue.popleft() if self._queue else None
        try:
            reply = self.script(request) if reply is None else reply
            answer = reply if isinstance(reply, Answer) else Answer(reply)
            self._closing.wait(self.delay if answer.delay is None else answer.delay)
            return answer
        finally:
            with self._lock:
                self._in_flight -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # clients time out, and are killed
            super().handle()

    def do_POST(self):
        length = int(self.headers["content-length"])
        if len(data := self.rfile.read(length)) < length:
            return
        if self.path.endswith("/api/show"):  # litellm asks Ollama about the model
            self._send(200, {"template": "", "model_info": {}})
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(data), time.monotonic())
        answer = self.server.owner._answer(request)
        self._send(answer.status, _payload(request, answer), answer.headers)

    def _send(self, status, payload, headers=()):
        data = json.dumps(payload).encode()
        self.send_response(status)
        standard = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (standard | dict(headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _payload(request, answer):
    text = answer.content if isinstance(answer.content, str) else json.dumps(answer.content)
    if answer.status != 200:
        return {"type": "error", "error": {"type": "error", "message": text or "Scripted error."}}
    ending = request.path.partition("?")[0].rpartition("/")[2].rpartition(":")[2]
    return _FORMATS[ending](request, text, ("end", "length", "refusal").index(answer.stop))


def _openai(request, text, stop):
    message = {"content": None, "refusal": text} if stop == 2 else {"content": text}
    choice = {"index": 0, "finish_reason": ("stop", "length", "stop")[stop]}
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "choices": [choice | {"message": {"role": "assistant", **message}}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _anthropic(request, text, stop):
    block = {"type": "text", "text": text}
    reason = ("end_turn", "max_tokens", "refusal")[stop]
    if request.body.get("tools") and not stop:
        with contextlib.suppress(ValueError):  # text that is no JSON stays text
            name = request.body["tools"][0]["name"]
            block = {"type": "tool_use", "id": "call", "name": name, "input": json.loads(text)}
            reason = "tool_use"
    return {
        "id": "reply",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [block],
        "stop_reason": reason,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _gemini(request, text, stop):
    content = {"role": "model", "parts": [{"text": text}]}
    reason = ("STOP", "MAX_TOKENS", "SAFETY")[stop]
    return {
        "candidates": [{"content": content, "finishReason": reason}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _bedrock(request, text, stop):
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
        "stopReason": ("end_turn", "max_tokens", "content_filtered")[stop],
        "usage": {
            "inputTokens": INPUT_TOKENS,
            "outputTokens": OUTPUT_TOKENS,
            "totalTokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _ollama(request, text, stop):
    return {
        "model": request.model,
        "message": {"role": "assistant", "content": text},
        "done": True,
        "done_reason": ("stop", "length", "stop")[stop],
        "prompt_eval_count": INPUT_TOKENS,
        "eval_count": OUTPUT_TOKENS,
    }


_FORMATS = {
    "completions": _openai,
    "messages": _anthropic,
    "generateContent": _gemini,
    "converse": _bedrock,
    "chat": _ollama,
}
