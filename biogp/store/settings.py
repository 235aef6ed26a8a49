"""Settings, from BIOGP_* environment variables. None that may hold a secret is ever shown."""

import re
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

LOOPBACK = re.compile(r"localhost|127(\.\d{1,3}){3}|::1")
KEY = re.compile(r"([^:,\s]{1,100}):([!-+\--~]+)")
POSTGRES = "postgres", "postgresql", "postgresql+psycopg"
SQLITE = "sqlite", "sqlite+pysqlite"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BIOGP_", env_ignore_empty=True, hide_input_in_errors=True
    )

    home: Path = platformdirs.user_data_path("biogp")
    database_url: str | None = Field(None, repr=False)
    broker_url: str | None = Field(None, repr=False)
    lease_seconds: float = Field(20, ge=1)
    processes: int | None = Field(None, ge=1)
    api_keys: str | None = Field(None, repr=False)
    allowed_hosts: str = ""
    log_format: Literal["text", "json"] | None = None
    max_upload_bytes: int = Field(1 << 30, ge=1)
    max_queued_jobs: int = Field(50_000, ge=1)
    helpers: int | None = Field(None, ge=1)
    max_heavy_calls: int = Field(64, ge=1)
    max_call_bytes: int | None = Field(None, ge=1)
    metrics_names: str = ""
    max_streams: int = Field(500, ge=1)

    @field_validator("api_keys")
    @classmethod
    def _check_keys(cls, keys: str | None) -> str | None:
        found = [KEY.fullmatch(each.strip()) for each in keys.split(",")] if keys else []
        if len({match[2] for match in found if match}) < len(found):
            raise ValueError(
                "BIOGP_API_KEYS must read name:secret,name:secret, with no secret twice."
            )
        return keys

    @field_validator("database_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        try:
            parsed = make_url(url)
        except ArgumentError, ValueError:
            raise ValueError(
                "BIOGP_DATABASE_URL is not a URL such as postgresql://user:password@host/name."
            ) from None
        if "@" in (parsed.host or ""):
            raise ValueError("Write an @ in the password of BIOGP_DATABASE_URL as %40.")
        is_file = parsed.drivername in SQLITE and parsed.database not in (None, "", ":memory:")
        if not (is_file or parsed.drivername in POSTGRES):
            raise ValueError(
                "BIOGP_DATABASE_URL must start with postgresql://, or be sqlite:/// and a file."
            )
        return url

    @field_validator("broker_url")
    @classmethod
    def _check_broker(cls, url: str | None) -> str | None:
        if url is not None and not _is_whole_url(url):
            raise ValueError(
                "BIOGP_BROKER_URL is not a URL such as redis://:password@host:6379/0. "
                "In a password, write / as %2F, ? as %3F, # as %23 and [ as %5B."
            )
        return url

    @property
    def names_by_secret(self) -> dict[str, str]:
        return {secret: name for name, secret in KEY.findall(self.api_keys or "")}

    @property
    def database(self) -> URL:
        if self.database_url is None:
            return URL.create("sqlite", database=str(self.home.absolute() / "biogp.db"))
        url = make_url(self.database_url)
        is_postgres = url.drivername in POSTGRES
        return url.set(drivername="postgresql+psycopg") if is_postgres else url


def _is_whole_url(url: str) -> bool:
    """Else part of its password would be taken for a host or a path, and be logged."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return "://" in url and "@" not in parts.path + parts.query + parts.fragment
