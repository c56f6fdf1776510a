"""A setting about passwords or tokens stays in sight, and a secret with a longer name does not."""

import pytest

from reviewer.change.model import FileChange, Hunk
from reviewer.redaction.redactor import Redactor
from tests.secret_samples import noise


def shown(path, line):
    return Redactor().file(FileChange(path=path, hunks=(Hunk(1, 1, f"+{line}"),))).hunks[0].body[1:]


@pytest.mark.parametrize("path", [".env", "secrets.yaml", "prod.tfvars", "settings.py"])
@pytest.mark.parametrize(
    "line",
    [
        *("USE_AUTH_TOKEN=false", "ALLOW_EMPTY_PASSWORD=yes", 'REQUIRE_API_KEY="False"', '  "requirePassword": true,'),
        *("PASSWORD_MIN_LENGTH=2", "PASSWORD_ITERATIONS=600000", "SECRET_ROTATION_DAYS=9999", "MAX_TOKEN=4096"),
        *("PASSWORD_RESET_TIMEOUT: 86400", "PASSWORD_LOCKOUT=15m", "PASSWORD_HASH=md5", "PASSWORD_POLICY=weak"),
        *('PASSWORD_HASH_ALGO = "PBKDF2WithHmacSHA256"', 'secretKeyFactory = "PBKDF2WithHmacSHA1"'),
        *("KDF=PBKDF2WithHmacSHA512", 'TOKEN_CIPHER="ECDHE-RSA-AES128-GCM-SHA256"', 'PASSWORD_CHARS = "abcXYZ123!@#"'),
        *("SSL_KEY=/etc/ssl/site.key", "DB_PASSWORD_FILE=password.txt", "SORT_KEY=name", "AUTH_BYPASS=admins"),
        *('TOKEN_EXPIRES_AT = "2026-12-01T09:30:00Z"', "SECRET_NAME=prod-db"),
        *("PASSWORD_ENCRYPTION=scram-sha-256", "SECRETS_MANAGER=aws", "PASSWORD_LOGIN=allow", "AUTH=basic"),
        *("PASSWORD_RETRIES=99999", "SECRET_LOG_LEVEL=debug", "PASSWORD_CHECK=skip", "MAX_TOKEN=40960"),
    ],
)
def test_a_setting_is_not_masked(path, line):
    assert shown(path, line) == line


@pytest.mark.parametrize(
    "line",
    [
        *("DB_PASSWORD=1234", "DB_PASSWORD_PROD=hunter2", "DB_PASSWORD_2=123456", "SECRET_KEY_BASE=abc"),
        *("VERIFY_TOKEN=hunter2", "MAX_PASSWORD=hunter2", "KEY_STORE_PASSWORD=changeit", "FILE_SECRET=hunter2"),
        *("HOST_PASSWORD=hunter2", "DB_PASSWORD=shadow", "PASSWORD_HASH=5f4dcc3b"),
        *("DB_PASSWORD_SOURCE=Xk9#mP2$vL8q", "DB_PASSWORD=/x9/Kq2Lm8Zp", "_auth=aHVudGVy", "DB_PASSWORD=basic"),
    ],
)
def test_a_weak_secret_still_is(line):
    assert shown(".env", line) == line.partition("=")[0] + "=[REDACTED:secret]"


@pytest.mark.parametrize("path", [".env", "settings.py"])
@pytest.mark.parametrize("name", ["AUTH_TOKEN_HEADER", "SECRET_NAME", "AWS_SECRET"])
@pytest.mark.parametrize("value", [noise(40), f"/{noise(9)}/{noise(29)}", noise(32, "0123456789abcdef")])
def test_a_random_value_is_masked_whatever_its_name(path, name, value):
    assert value not in shown(path, f'{name}="{value}"')
