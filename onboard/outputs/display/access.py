"""Who may look at the page, and who may command from it."""

import hmac
import re
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

from aiohttp import web

from onboard.config.display import Display
from onboard.errors import UserError


class Access:
    def __init__(self, settings: Display) -> None:
        self._names = {"localhost", settings.address[0], *map(str.lower, settings.host_names)}
        self._token = _read_token(settings.token_file) if settings.token_file else None

    def admit(self, request: web.Request) -> None:
        """Refuse a request that another site has made the browser send."""
        host = _host(request)
        # Another site can point its own name at this computer, but cannot own a bare address.
        if host not in self._names and not _address(host):
            raise web.HTTPForbidden(text="This host name is not in display.host_names.")
        origin = request.headers.get("Origin")
        if origin not in (None, f"http://{request.host}", f"https://{request.host}"):
            raise web.HTTPForbidden(text="Requests from another site are refused.")

    def admit_command(self, request: web.Request) -> None:
        # A proxy on this computer connects from loopback on behalf of others, so the name counts.
        if _is_loopback(request.remote or "") and _is_loopback(_host(request)):
            return
        if self._token is None:
            raise web.HTTPForbidden(text="This screen can only watch: display.token_file is unset.")
        offered = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not (offered.isascii() and hmac.compare_digest(offered, self._token)):
            raise web.HTTPUnauthorized(
                text="Commands from this screen need the token.",
                headers={"WWW-Authenticate": "Bearer"},
            )


def _read_token(path: Path) -> str:
    try:
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise UserError(f"display.token_file: {path}: {error.strerror}") from None
    if not re.fullmatch(r"[!-~]{16,256}", token):
        raise UserError(
            f"display.token_file: {path} must hold one word of 16 to 256 ASCII characters"
        )
    return token


def _host(request: web.Request) -> str:
    try:
        return request.url.host or ""
    except ValueError:
        return ""


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"
