"""Made-up secrets, put together when the tests run so that no scanner finds one in the repository."""

import base64
import random
import string
import textwrap


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


TOKENS = [
    ("anthropic-key", "sk-" + "ant-api03-" + noise(93) + "AA"),
    ("openai-key", "sk-" + "proj-" + noise(60) + "_-" + noise(61)),
    ("openai-key", "sk-" + noise(48)),
    ("google-key", "AI" + "za" + noise(35)),
    ("google-key", "GOC" + "SPX-" + noise(28)),
    ("github-token", "gh" + "p_" + noise(36)),
    ("github-token", "gh" + "s_" + noise(36)),
    ("github-token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("gitlab-token", "gl" + "pat-" + noise(20)),
    ("aws-key", "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")),
    ("slack-token", "xo" + "xb-" + noise(12, string.digits) + "-" + noise(24)),
    ("stripe-key", "sk" + "_live_" + noise(24)),
    ("stripe-key", "rk" + "_live_" + noise(99)),
    ("stripe-key", "wh" + "sec_" + noise(32)),
    ("npm-token", "np" + "m_" + noise(36)),
    ("pypi-token", "py" + "pi-AgE" + noise(80)),
    ("huggingface-token", "h" + "f_" + noise(34)),
    ("jwt", ".".join(["ey" + "J" + noise(33), "ey" + "J" + noise(70), noise(43)])),
]
TOKEN = dict(TOKENS)["github-token"]

BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))


def key_lines(seed=0):
    return textwrap.wrap(base64.b64encode(random.Random(seed).randbytes(1192)).decode(), 64)
