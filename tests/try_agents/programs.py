"""How to install each program, and how to point it at the scripted model."""

import json

from try_agents.model_server import RENEWED_TOKEN, SCOPES

PACKAGES = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "gemini": "@google/gemini-cli",
    "opencode": "opencode-ai",
}
MODELS = {
    "claude": "sonnet",
    "codex": "scripted",
    "gemini": "gemini-2.5-pro",
    "opencode": "anthropic/claude-sonnet-4-5",
}
SUBSCRIPTION = "claude-subscription"
VARIANTS = {**{program: program for program in PACKAGES}, SUBSCRIPTION: "claude"}
KEY = "made-up-key-0123456789"


def set_up(variant, home, model):
    """Writes its settings where a user keeps them, and returns the variables that it needs."""
    program, url = VARIANTS[variant], model.url

    def write(name, text):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)

    if program == "claude":
        write(".claude/settings.json", json.dumps({"env": {"ANTHROPIC_BASE_URL": url}}))
        # Otherwise it offers an MCP tool only once the model has searched for it.
        variables = {"ENABLE_TOOL_SEARCH": "false"}
        if variant != SUBSCRIPTION:
            return variables | {"ANTHROPIC_API_KEY": KEY}
        expired = {"accessToken": KEY, "refreshToken": KEY, "expiresAt": 1, "scopes": SCOPES}
        tokens = {"claudeAiOauth": expired | {"subscriptionType": "max"}}
        write(".claude/.credentials.json", json.dumps(tokens))
        return variables | {
            "NODE_EXTRA_CA_CERTS": str(model.renew_sign_ins(home.parent)),
            "HTTPS_PROXY": url,
            "NO_PROXY": "127.0.0.1",
        }
    if program == "codex":
        provider = f'name = "Scripted"\nbase_url = "{url}/v1"\nenv_key = "OPENAI_API_KEY"\n'
        write(".codex/config.toml", f'model_provider = "mine"\n[model_providers.mine]\n{provider}')
        return {"OPENAI_API_KEY": KEY}
    if program == "gemini":
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        write(".gemini/settings.json", json.dumps(settings))
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}
    settings = {"provider": {"anthropic": {"options": {"baseURL": f"{url}/v1"}}}}
    write(".config/opencode/opencode.json", json.dumps(settings))
    return {"ANTHROPIC_API_KEY": KEY, "OPENCODE_DISABLE_MODELS_FETCH": "1"}


def is_renewed(home):
    return RENEWED_TOKEN in (home / ".claude/.credentials.json").read_text()
