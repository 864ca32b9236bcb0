"""Settings for the broker and the recorder."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from onboard.config.table import RelativePath, Table

PORTS = {"mqtt": 1883, "mqtts": 8883}


class Mqtt(Table):
    url: str | None = None  # absent: an embedded broker on loopback
    embedded_port: int = Field(1883, ge=0, le=65535)
    prefix: str = Field("ferrypilot", max_length=200)
    commands: bool = False
    credentials_file: RelativePath | None = None
    ca_file: RelativePath | None = None
    cert_file: RelativePath | None = None
    key_file: RelativePath | None = None

    @field_validator("url")
    @classmethod
    def _names_a_broker(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if "@" in url:
            raise ValueError("keep the user and password out of the URL: use credentials_file")
        parts = urlsplit(url)
        extra = parts.path.strip("/") or parts.query
        if parts.scheme not in PORTS or not parts.hostname or parts.port == 0 or extra:
            raise ValueError("write mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS")
        parts.hostname.encode("idna")  # raises for a name that can never be looked up
        return url

    @field_validator("prefix")
    @classmethod
    def _is_a_topic(cls, prefix: str) -> str:
        prefix = prefix.rstrip("/")
        if not prefix or prefix[0] == "$" or set(prefix) & set("+#") or not prefix.isprintable():
            raise ValueError("write a topic such as ferrypilot, with no +, # or leading $")
        return prefix

    @model_validator(mode="after")
    def _files_have_a_use(self) -> Self:
        if (self.ca_file or self.cert_file) and not self.tls:
            raise ValueError("ca_file and cert_file need an mqtts:// url")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        if self.credentials_file and not self.url:
            raise ValueError("credentials_file needs a url: the embedded broker has no passwords")
        return self

    def apart(self, kind: str) -> Self:
        """With a prefix beside the live one, not under it, where `prefix/#` would take it in."""
        return self.model_copy(update={"prefix": f"{self.prefix.removesuffix(f'-{kind}')}-{kind}"})

    @property
    def tls(self) -> bool:
        return urlsplit(self.url or "").scheme == "mqtts"

    @property
    def address(self) -> tuple[str, int]:
        if self.url is None:
            return "127.0.0.1", self.embedded_port
        parts = urlsplit(self.url)
        return parts.hostname or "", parts.port or PORTS[parts.scheme]


class Recorder(Table):
    enabled: bool = True
    folder: RelativePath | None = None  # absent: systemd's log folder, else in the state folder
    budget_mb: float = Field(5000.0, ge=1, le=10_000_000)
