"""The clouds and the services that issue tokens, in front of the fake vendors.

It poses as an HTTPS proxy, and answers for every host itself: nothing is passed on. So the SDKs keep their real
addresses, and a request goes no further than loopback.
"""

import datetime
import json
import re
import ssl
import time
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.fakes.vendor_formats import aws, wire
from tests.fakes.vendors import KEYS, PREFIXES, FakeVendors, Handler, Raw

REGION, PROJECT, TENANT = "eu-west-1", "shop-ci", "11111111-2222-3333-4444-555555555555"
AWS_SESSION = {
    "AWS_ACCESS_KEY_ID": "ASIAFAKEFAKEFAKE",
    "AWS_SECRET_ACCESS_KEY": "fake-aws-secret-0123456789",
    "AWS_SESSION_TOKEN": "fake-aws-session-0123456789",
}
ENTRA_APP = {"AZURE_TENANT_ID": TENANT, "AZURE_CLIENT_ID": "app", "AZURE_CLIENT_SECRET": "fake-entra-secret-0123456789"}
WORKFLOW = {
    "ACTIONS_ID_TOKEN_REQUEST_URL": "https://tokens.actions.test/id?api-version=2.0",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "fake-runner-token-0123456789",
}
CLOUD_KEY = "fake-cloud-key-0123456789"
GOOGLE_AUDIENCE = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/github"
VERTEX = rf"(?:[\w-]+-)?aiplatform.googleapis.com/v1/projects/{PROJECT}/locations/[\w-]+/publishers"
# Each model service's host and path, its issuer of tokens, and the vendor's own path.
SERVICES = {
    rf"bedrock-runtime.{REGION}.amazonaws.com/model/(.+)/invoke-with-response-stream": ("bedrock", "anthropic"),
    rf"bedrock-mantle.{REGION}.api.aws/openai/v1/responses()": ("bedrock-mantle", "openai"),
    rf"{VERTEX}/anthropic/models/(.+):streamRawPredict": ("google", "anthropic"),
    rf"{VERTEX}/openai/v1/responses()": ("google", "openai"),
    rf"{VERTEX}/google/models/(.+):streamGenerateContent": ("google", "gemini"),
    r"shop.services.ai.azure.com/anthropic/v1/messages()": ("entra", "anthropic"),
    r"shop.openai.azure.com/openai/v1/responses()": ("entra", "openai"),
}
HOSTS = (
    f"*.{REGION}.amazonaws.com *.{REGION}.api.aws *.googleapis.com *.services.ai.azure.com *.openai.azure.com "
    "login.microsoftonline.com api.anthropic.com *.openai.com *.actions.test"
)
SCHEMA_REFUSALS = {
    "bedrock": {"message": "output_config.format: Extra inputs are not permitted"},
    "google": {
        "error": {
            "message": "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated for "
            "`projects/1` attempting to use a disallowed feature structured_outputs for Partner model.",
            "status": "FAILED_PRECONDITION",
        }
    },
    "entra": {"error": {"message": "structured_outputs not supported in your workspace."}},
}


class FakeClouds(FakeVendors):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.token_seconds = 3600
        self.trouble = {}  # a host, and the Raw that it answers with; None makes it hang
        self.refuses_schemas = False
        self.tokens = {}  # each that was issued: its issuer and its end
        self.received = []  # the host and the headers of every request
        self._unused_identities = {}
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*_certificate(folder))

    @property
    def isolation(self):
        """Variables that send every library here, and keep it from the machine's metadata service and credentials."""
        trust = dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"), str(self.folder / "ca.pem"))
        proxies = dict.fromkeys(("https_proxy", "http_proxy"), self.url) | {"no_proxy": "127.0.0.1"}
        return {
            **trust,
            **proxies,
            "HOME": str(self.folder),
            "CLOUDSDK_CONFIG": str(self.folder),
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_GCE_CHECK": "true",
            "GCE_METADATA_HOST": urlsplit(self.url).netloc,
            "GCE_METADATA_IP": urlsplit(self.url).netloc,
            "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
            "AZURE_POD_IDENTITY_AUTHORITY_HOST": self.url,
        }

    def google_credentials(self, folder):
        """The file that google-github-actions/auth writes."""
        source = {
            "url": f"{WORKFLOW['ACTIONS_ID_TOKEN_REQUEST_URL']}&audience=https:{GOOGLE_AUDIENCE}",
            "headers": {"Authorization": f"Bearer {WORKFLOW['ACTIONS_ID_TOKEN_REQUEST_TOKEN']}"},
            "format": {"type": "json", "subject_token_field_name": "value"},
        }
        account = {
            "type": "external_account",
            "audience": GOOGLE_AUDIENCE,
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": "https://sts.googleapis.com/v1/token",
            "credential_source": source,
        }
        (folder / "gha-creds-0123.json").write_text(json.dumps(account))
        return str(folder / "gha-creds-0123.json")

    def issue(self, issuer):
        token = f"fake-{issuer}-token-{wire.nonce()}"
        self.tokens[token] = issuer, time.time() + self.token_seconds
        return token

    def _handler(self):
        return _Tunnel

    def _receive(self, target, headers, data):
        host, path = headers["host"], unquote(urlsplit(target).path)
        self.received.append((host, headers))
        if host in self.trouble:
            return self.trouble[host]
        if response := self._sign_in(host + path, dict(parse_qsl(urlsplit(target).query)), headers, data or b""):
            return response
        for pattern, (issuer, vendor) in SERVICES.items():
            if route := re.fullmatch(pattern, host + path):
                if not self._admits(issuer, headers) and not self._is_signed(issuer, target, headers, data):
                    message = (
                        f"The token {wire.bearer(headers)[:60]} {headers.get('x-amz-security-token')} is not valid."
                    )
                    return self._reject(Raw({"message": message}, 403 if "bedrock" in issuer else 401), "not signed in")
                return self._through_cloud(issuer, vendor, route[1], headers, json.loads(data))
        if vendor := {"api.anthropic.com": "anthropic", "api.openai.com": "openai"}.get(host):
            key = KEYS[vendor] if self._admits(vendor, headers) else "none"
            return self._answer(f"/{vendor}{path}", headers | {"authorization": key}, data and json.loads(data))
        return Raw({"error": {"message": f"Nothing at {host}{path}."}}, 404)

    def _sign_in(self, place, query, headers, data):
        form = json.loads(data) if data.startswith(b"{") else dict(parse_qsl(data.decode()))
        entra = f"login.microsoftonline.com/{TENANT}"
        if place == "tokens.actions.test/id":
            if wire.bearer(headers) != WORKFLOW["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] or "api-version" not in query:
                return Raw({"message": "The runner's token is not valid."}, 401)
            identity = f"eyJhbGciOiJub25lIn0.{wire.nonce()}.c2ln"
            self._unused_identities[identity] = query["audience"]
            return Raw({"value": identity})
        if place == "api.anthropic.com/v1/oauth/token":
            ids = form["federation_rule_id"], form["organization_id"]
            return self._exchange("anthropic", form["assertion"], "https://api.anthropic.com", ids == ("rule", "org"))
        if place == "auth.openai.com/oauth/token":
            ids = form["identity_provider_id"], form["service_account_id"]
            return self._exchange("openai", form["subject_token"], "https://api.openai.com/v1", ids == ("idp", "sa"))
        if place == "sts.googleapis.com/v1/token":
            return self._exchange("google", form["subject_token"], f"https:{GOOGLE_AUDIENCE}", True)
        if place == f"{entra}/v2.0/.well-known/openid-configuration":
            endpoints = {
                f"{name}_endpoint": f"https://{entra}/oauth2/v2.0/{name}" for name in ("authorization", "token")
            }
            return Raw(endpoints | {"issuer": f"https://{entra}/v2.0"})
        if place == "login.microsoftonline.com/common/discovery/instance":
            return Raw({"metadata": []})
        if place == f"{entra}/oauth2/v2.0/token":
            expected = ENTRA_APP["AZURE_CLIENT_SECRET"], "https://ai.azure.com/.default"
            if (form["client_secret"], form["scope"]) != expected:
                return Raw(
                    {"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret."}, 401
                )
            return self._granted("entra")
        return None

    def _exchange(self, issuer, identity, audience, has_rule):
        if self._unused_identities.pop(identity, None) != audience or not has_rule:
            reason = "jti_reused, or another audience" if has_rule else f"No rule matches {identity}"
            return self._reject(Raw({"error": "invalid_grant", "error_description": reason}, 401), reason)
        return self._granted(issuer)

    def _granted(self, issuer):
        return Raw({"access_token": self.issue(issuer), "token_type": "Bearer", "expires_in": self.token_seconds})

    def _admits(self, issuer, headers):
        if CLOUD_KEY in (wire.bearer(headers), headers.get("api-key")):
            return issuer in ("bedrock", "bedrock-mantle", "entra")
        issued_by, end = self.tokens.get(wire.bearer(headers), (None, 0))
        return issued_by == issuer and time.time() < end

    def _is_signed(self, service, target, headers, data):
        key_id, secret, token = AWS_SESSION.values()
        signed = aws.is_signed(target, headers, data, key_id=key_id, secret=secret, region=REGION, service=service)
        return signed and headers.get("x-amz-security-token") == token

    def _through_cloud(self, issuer, vendor, model_in_path, headers, body):
        """The platform's form of a request becomes the vendor's, and the vendor's reply the platform's."""
        model = model_in_path or body["model"]
        if "bedrock" in issuer and not (model := model.partition(f"{vendor}.")[2]):
            return Raw({"message": "The provided model identifier is invalid."}, 400)
        if not self._serves(vendor, model):
            return Raw({"error": {"message": f"The model {model} was not found."}}, 404)
        if not any(map(body.get, ("messages", "input", "contents"))):
            return Raw({"error": {"message": "At least one message is required."}}, 400)
        if vendor == "gemini" and "store" in body:
            return Raw({"error": {"message": "Cannot find a field of this request."}}, 400)
        if self.refuses_schemas and "format" in body.get("output_config", ()):
            return Raw(SCHEMA_REFUSALS[issuer], 400)
        if vendor == "anthropic" and model_in_path:
            assert "model" not in body
            headers = headers | {"anthropic-version": body.pop("anthropic_version")}
            body |= {"model": model, "stream": True}
        paths = {"anthropic": "/v1/messages", "openai": "/responses", "gemini": f"/v1/models/{model}:stream"}
        path = PREFIXES[vendor] + paths[vendor] + ("GenerateContent" if vendor == "gemini" else "")
        keys = {"authorization": KEYS[vendor], "x-goog-api-key": KEYS[vendor]}
        response = self._answer(path, headers | keys, body if vendor == "gemini" else body | {"model": model})
        if issuer == "bedrock" and response and isinstance(response.body, list):
            stream = b"".join(event if isinstance(event, bytes) else aws.chunk(event) for event in response.body)
            return replace(response, body=stream, headers={"content-type": "application/vnd.amazon.eventstream"})
        return response


class _Tunnel(Handler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.request = self.server.fake._tls.wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def finish(self):
        super().finish()
        self.request.close()


def _certificate(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Fake clouds")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(list(map(x509.DNSName, HOSTS.split()))), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (folder / "ca.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "ca.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "ca.pem", folder / "ca.key"
