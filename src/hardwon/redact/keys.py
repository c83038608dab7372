"""Secrets that announce themselves: providers' keys, JWTs and private keys."""

import re
from collections.abc import Iterator

from hardwon.redact.scan import LONG_RUN, Scan, Span, pattern

_HEX = r"[0-9a-f]{32}[0-9a-f-]*"
_PLAIN = r"[A-Za-z0-9]{20}\w*"
_ANY = r"(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}"
_BASE64 = r"(?=[\w+/-]{0,60}[A-Z\d])[\w+/-]{20,}=*"
_KEYLIKE = r"(?=[a-zA-Z]{0,40}\d)(?=[\w-]{0,20}[A-Za-z0-9]{20})[\w+/-]{20,}=*"
"""After a prefix that ordinary names have too."""
# (kind, prefixes, what follows).
KEYS = (
    ("aws-key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    ("aws-key", "ABSK IQoJb3JpZ2lu FwoGZXIvYXdz", _BASE64),  # Bedrock keys, session tokens
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", _PLAIN),
    ("gitlab-token", "glpat- glptt- glrt- gldt- glcbt- gloas- glagent-", _ANY + r"(?:\.\w\w\.\w+)?"),
    ("anthropic-key", "sk-ant-", _ANY),
    ("openai-key", "sk-proj- sk-svcacct- sk-admin-", _ANY),
    ("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16}[\w+/]*=*"),
    ("slack-token", "xoxb- xoxp- xoxa- xoxc- xoxe- xoxr- xoxs- xapp-", r"(?=[\w-]{0,60}\d)[\w-]{15,}"),
    ("google-key", "AIza GOCSPX- 1//0", _ANY),
    ("google-key", "ya29.", r"[\w.-]{20,}"),
    ("huggingface-token", "hf_", r"[A-Za-z0-9]{30,}"),
    ("registry-token", "npm_ rubygems_", r"[A-Za-z0-9]{30,}"),
    ("registry-token", "pypi-Ag dckr_pat_ dckr_oat_", _ANY),
    ("vault-token", "hvs. hvb. ops_eyJ", _BASE64),  # HashiCorp Vault, 1Password
    ("vault-token", "dp.pt. dp.st. dp.sa.", r"[\w.-]{30,}"),  # Doppler
    ("private-key", "AGE-SECRET-KEY-1", _PLAIN),
    ("private-key", "LS0tLS1CRUdJTi", r"(?:BSU0EgUFJJ|BFQyBQUkl|BQUklW|BPUEVO)[\w+/]{20,}=*"),  # a PEM key in base64
    ("jwt", "eyJ", r"(?:[\w-]{8,300}+(?:\.[\w-]++|\.(?=\.)){2,4}|[\w.-]{300,})"),
    ("api-key", "SG.", r"[\w-]{20,24}\.[\w-]{30,}"),  # SendGrid
    # Twilio, Mailgun, Databricks, Shopify, DigitalOcean, Supabase, Pulumi
    ("api-key", "SK key- dapi shpat_ shpss_ shpca_ dop_v1_ doo_v1_ sbp_ pul-", _HEX),
    # OpenAI and its many imitators, OpenRouter, Groq, xAI, Perplexity, Replicate, Linear, Notion, Netlify, LangSmith
    ("api-key", "sk- sk-or-v1- gsk_ xai- pplx- r8_ lin_api_ ntn_ nfp_ lsv2_pt_ lsv2_sk_", _PLAIN),
    # NVIDIA, Tavily, Tailscale, Grafana, Sentry, Atlassian, Square, Figma, PlanetScale, Postman, New Relic, Heroku
    ("api-key", "nvapi- tvly- tskey- glsa_ glc_ sntrys_ sntryu_ ATATT3 sq0atp- sq0csp- figd_", _BASE64),
    ("api-key", "pscale_tkn_ pscale_pw_ PMAK- NRAK- HRKU- sb_secret_", _BASE64),
    # Brevo, Shippo, Duffel, EasyPost, Dynatrace, Prefect, ReadMe, Adobe, Alibaba, Clojars, Frame.io, Typeform, Meta
    ("api-key", "xkeysib- xsmtpsib- shippo_live_ shippo_test_ duffel_live_ EZAK EZTK pnu_ rdme_ p8e- LTAI", _KEYLIKE),
    ("api-key", "CLOJARS_ fio-u- tfp_ EAAC EAAG EAAM EAAA", _KEYLIKE),
    # Fly.io, Sourcegraph, Buildkite, CircleCI, Render, Resend, PostHog, Pinecone, Airtable, HubSpot, Neon, Cerebras
    ("api-key", "fo1_ fm1r_ fm2_ sgp_ bkua_ CCIPAT_ rnd_ re_ phx_ pcsk_ pat-na1- pat-eu1- napi_ csk- fw_", _KEYLIKE),
    # SonarQube, Artifactory, Bitbucket, Firecrawl, Netlify, Vercel, Cloudflare, Flutterwave, Razorpay, Notion, NuGet
    (
        "api-key",
        "squ_ sqp_ sqa_ AKCp cmVmdGtu ATBB ATCTT fc- vcp_ cfut_ v1.0- FLWSECK- rzp_live_ secret_ oy2 sk_",
        _KEYLIKE,
    ),
    # Shopify, DigitalOcean, Octopus, Infracost, Scalingo, OpenShift, Apify, crates.io, Mailgun, and hardwon's own
    ("api-key", "shppa_ dor_v1_ API- ico- tk-us- sha256~ apify_api_ cio pubkey- hardwon_", _KEYLIKE),
    ("api-key", "dt0c01. sl.", r"(?=\S{0,60}\d)[\w.-]{60,}"),  # Dynatrace, Dropbox
    ("api-key", "A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}"),  # a 1Password account's key
    ("token", "SWMTKN-1- K10", r"[0-9a-z]{40,}[\w:-]*"),  # Docker Swarm, k3s
)
# Keys whose telling part is not at their start, as (kind, that part, the whole).
_MARKED_INSIDE = (
    ("api-key", ":AA", r"(?<!\d)\d{8,10}:AA[\w-]{33}"),  # Telegram
    ("api-key", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),  # Microsoft Entra
    ("api-key", "-us", r"(?<!\w)[0-9a-f]{32}-us\d\d?\b"),  # Mailchimp
    ("api-key", ".atlasv1.", r"\.atlasv1\.[\w=-]{20,}"),  # Terraform Cloud
    ("api-key", "pat", r"(?<!\w)pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),  # Airtable
    ("token", ".G", r"(?<![\w-])[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?![\w-])"),  # Discord
    (
        "password",
        "$",
        r"\$(?:2[aby]|[156y]|apr1|argon2id?)\$[\w./$=,+]{20,}",
    ),  # a password's hash, which can be cracked
)
_BY_START: dict[str, list[tuple[int, str]]] = {}
for _row, (_, _prefixes, _) in enumerate(KEYS):
    for _prefix in _prefixes.split():
        _BY_START.setdefault(_prefix[:2], []).append((_row, _prefix))
_STARTS = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%..))(?=(\w.))"
_NAME = r"(?:[A-Z]?[a-z]{2,}+|[A-Z]++_[A-Z]*+|[_-]|\d{1,4}+(?![A-Za-z\d]))++$"
_LONGEST_LEAD = 16
_PEM_PIECE = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|[A-Za-z0-9+/]{16,}=*"
_PEM_GAP = 120
"""Between two lines of a key there may be a line number, a file name, a log prefix or an encryption header."""


def find(scan: Scan) -> Iterator[Span]:
    if "PRIVATE KEY" in scan.text:
        yield from _private_keys(scan.text)
    if not (runs := _long_runs(scan)):
        return
    starts = _BY_START.keys() & pattern(_STARTS).findall(runs)
    for row, prefix in sorted(each for start in starts for each in _BY_START[start] if each[1] in runs):
        (kind, _, rest), literal = KEYS[row], re.escape(prefix)
        # It starts a word, or follows an escape such as \n or %3D.
        boundary = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nt]{literal})|(?<=%..{literal}))"
        for key in pattern(literal + boundary + rest).finditer(scan.text):
            if not key[0].lower().endswith(("xxxxxxxx", "example")):
                yield *key.span(), kind
    for kind, part, whole in _MARKED_INSIDE:
        if part in runs:
            yield from ((*key.span(), kind) for key in pattern(whole).finditer(scan.text))


def _private_keys(text: str) -> Iterator[Span]:
    """Base64 after a BEGIN line or before an END line: output is often cut so that only one of the two is left."""
    start, end, begun, has_body = 0, -_PEM_GAP - 1, False, False
    for piece in pattern(_PEM_PIECE).finditer(text):
        gap = piece.start() - end
        if piece[1] == "BEGIN" or gap > _PEM_GAP:
            if begun and has_body:
                yield start, end, "private-key"
            start, begun, has_body = piece.start(), piece[1] == "BEGIN", False
        elif not piece[1] and gap > 8 and not _is_random(piece[0]):
            continue
        end, has_body = piece.end(), has_body or not piece[1]
        if piece[1] == "END":
            if has_body:
                yield start, end, "private-key"
            end, begun, has_body = -_PEM_GAP - 1, False, False
    if begun and has_body:
        yield start, end, "private-key"


def _long_runs(scan: Scan) -> str:
    """The few stretches of a text in which a key could be, so that the prefixes are sought in those alone."""
    runs, end = [], 0
    while (start := scan.words.find(LONG_RUN, end)) >= 0:
        end = scan.words.find(b" ", start)
        if not pattern(_NAME).match(scan.text, start, end):
            runs.append(scan.text[max(start - _LONGEST_LEAD, 0) : end + 5])
    return " ".join(set(runs))


def _is_random(run: str) -> bool:
    """Base64 has about as many capitals as small letters; paths, names and hashes do not."""
    return 0.2 < sum(map(str.isupper, run)) / len(run) < 0.8
