"""Where the system, the toolchains and the credentials are."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import piyaz_gql
from piyaz_gql.runner.sandbox.policy import real

_SYSTEM = """
    /bin /etc /gnu /home/linuxbrew /lib /lib32 /lib64 /nix/store /opt /sbin /snap /sys /usr
    /etc/resolv.conf /run/current-system /var/cache/fontconfig /var/lib/dpkg /var/lib/rpm
    /Applications /Library /System /var/db /var/select
""".split()
# In the home folder. Whatever is on the PATH is added to these.
_TOOLCHAINS = """
    .asdf .bun/bin .bun/install/global .cabal/bin .cargo/bin .cargo/env .conda/envs .deno/bin
    .dotnet .fnm .ghcup .goenv .jdks .jenv .nix-profile .nodenv .nvm .opam .pixi .pyenv .rbenv
    .rustup .rvm .rye .sdkman .volta .tool-versions .python-version .nvmrc .gitignore_global
    .local/pipx .local/share/fnm .local/share/mise .local/share/pipx .local/share/pnpm
    .local/share/pypoetry .local/share/uv/python .local/share/uv/tools .config/git/attributes
    .config/git/ignore .config/mise .cache/ms-playwright .cache/puppeteer
    Library/Caches/ms-playwright Library/Java Library/pnpm
    anaconda3 mambaforge micromamba miniconda3 miniforge3 sdk
""".split()
_TOOLCHAIN_VARIABLES = """
    ANDROID_HOME ASDF_DATA_DIR CONDA_PREFIX DOTNET_ROOT GOROOT JAVA_HOME MISE_DATA_DIR NVM_DIR
    PLAYWRIGHT_BROWSERS_PATH PYENV_ROOT RBENV_ROOT RUSTUP_HOME SDKMAN_DIR UV_PYTHON_INSTALL_DIR
    VIRTUAL_ENV VOLTA_HOME LD_LIBRARY_PATH NODE_PATH PYTHONPATH PIP_FIND_LINKS
    CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE SSL_CERT_DIR
    SSL_CERT_FILE
""".split()
# The home folder is hidden anyway. These stay so when a folder above them is allowed.
_CREDENTIALS = """
    .aws .azure .cargo/credentials .cargo/credentials.toml .claude .claude.json .codex
    .config/gcloud .config/gh .config/git/credentials .config/glab-cli .config/tea .docker .gemini
    .git-credentials .gnupg .kube .local/share/keyrings .local/share/opencode .netrc .pypirc .ssh
    Library/Keychains
""".split()
_CREDENTIAL_VARIABLES = """
    AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE DOCKER_CONFIG
    DOCKER_HOST GH_CONFIG_DIR GNUPGHOME GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG SSH_AUTH_SOCK
""".split()
# All but its settings, where a remote's address or a header may hold a token.
_PARTS_OF_A_REPOSITORY = "HEAD index info lfs objects packed-refs refs reftable shallow".split()
_PARTS_OF_A_PREFIX = "conda-meta include lib lib64 libexec pkg pyvenv.cfg ssl".split()


def system() -> list[Path]:
    return [Path(name) for name in _SYSTEM]


def toolchains(home: Path, environment: Mapping[str, str]) -> list[Path]:
    found = [home / name for name in _TOOLCHAINS]
    found += _paths_in(environment, _TOOLCHAIN_VARIABLES)
    found += [Path(sys.prefix), Path(sys.base_prefix), Path(piyaz_gql.__file__).parent]
    for folder in _paths_in(environment, ["PATH"]):
        found += [folder, *_prefix_of(folder)]
    return [path for path in found if not real(home).is_relative_to(real(path))]


def program(path: Path) -> list[Path]:
    """The program, and what was installed with it."""
    target = real(path)
    packages = [folder for folder in target.parents if folder.name == "node_modules"]
    return [path, *packages[-1:], *_prefix_of(path.parent), *_prefix_of(target.parent)]


def credentials(home: Path, environment: Mapping[str, str]) -> list[Path]:
    named = _paths_in(environment, _CREDENTIAL_VARIABLES)
    return [*(home / name for name in _CREDENTIALS), *filter(os.path.exists, named)]


def repository(git_dir: Path) -> Iterator[Path]:
    """What git needs in order to read it, and to read a clone that borrows its objects."""
    yield from (git_dir / name for name in _PARTS_OF_A_REPOSITORY)
    with suppress(OSError):
        for line in (git_dir / "objects/info/alternates").read_bytes().splitlines():
            if line and not line.startswith(b"#"):
                yield git_dir / "objects" / os.fsdecode(line)
    for folder, inner, files in os.walk(git_dir / "modules"):
        if "HEAD" in files:
            inner.clear()
            yield from repository(Path(folder))


def _prefix_of(folder: Path) -> list[Path]:
    """Not the whole of the folder above `bin`, which may be a project or hold credentials."""
    return [folder.parent / name for name in _PARTS_OF_A_PREFIX] if folder.name == "bin" else []


def _paths_in(environment: Mapping[str, str], names: list[str]) -> list[Path]:
    words = [word for name in names for word in environment.get(name, "").split(os.pathsep)]
    return [Path(word) for word in words if os.path.isabs(word)]
