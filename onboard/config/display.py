"""Settings for the bridge display."""

from urllib.parse import urlsplit

from pydantic import field_validator

from onboard.config.table import RelativePath, Table


class Display(Table):
    listen: str = "127.0.0.1:8080"
    token_file: RelativePath | None = None  # absent: screens on other computers can only watch
    host_names: tuple[str, ...] = ()  # what the page may be called, besides localhost and addresses

    @field_validator("listen")
    @classmethod
    def _is_an_address(cls, listen: str) -> str:
        _split(listen)
        return listen

    @property
    def address(self) -> tuple[str, int]:
        return _split(self.listen)


def _split(listen: str) -> tuple[str, int]:
    parts = urlsplit(f"//{listen}")
    if parts.netloc != listen or not parts.hostname or parts.port is None:
        raise ValueError("must be an address and a port, such as 127.0.0.1:8080")
    return parts.hostname, parts.port
