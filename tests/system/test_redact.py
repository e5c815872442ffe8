import pytest

from trimmrog.system.redact import is_secret_file, redact

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zk2Lm9Xw4Rt8Vb" + "3Nc6Hd1Jf5Gs0Pa2Ye7U"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "form",
    [
        *(f"saw {start}@@" for start in ("ghp_", "sk-ant-api03-", "sk_live_", "xoxb-", "AIza")),
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.@@",
        f"{BEGIN}\n@@\n@@\nAb==\n{END}",
        f'"{BEGIN}\\n@@\\n@@\\n{END}\\n"',
        f"{BEGIN}\n@@",
        "postgres://app:@@@db/shop",
        "https://@@@example.invalid/x.git",
        "curl -H 'Authorization: Bearer @@' x",
        '{"Authorization": "Basic @@"}',
        "X-Api-Key: @@",
        "Cookie: a=b; session=@@",
        "export AWS_SECRET_ACCESS_KEY=@@",
        "STRIPE_KEY=@@ make",
        "PGPASSWORD='@@ x' psql",
        'config = {"clientSecret": "@@"}',
        '{\\"password\\": \\"@@\\"}',
        'api_key: str = "@@"',
        'os.environ["API_TOKEN"] = "@@"',
        "GET /x?a=1&access_token=@@&b=2",
        "//example.invalid/:_authToken=@@",
        "deploy --token @@",
        "deploy --password=@@",
        "curl -u me:@@ x",
        "mysql -u root -p@@",
    ],
)
def test_secrets_are_redacted(form):
    text = redact(form.replace("@@", RANDOM))
    assert RANDOM[:8] not in text and RANDOM[-8:] not in text
    assert "[redacted]" in text
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "token = get_token(user)",
        "def login(password: str, token: Token | None = None):",
        "login(password=password, token=self.token)",
        "if token == expected_1:",
        "max_tokens=100000",
        "const apiKey = process.env.API_KEY;",
        'API_KEY = os.environ["API_KEY"]',
        'export TOKEN=$TOKEN SECRET="${SECRET}"',
        "curl -H 'Authorization: Bearer $TOKEN' http://localhost:8000/a@b",
        "SyntaxError: Unexpected token: '}'",
        "--- PASS: Test2Things",
        "commit 5eee6f7a5eee6f7a5eee6f7a5eee6f7a5eee6f7a",
        "task-runner-for-all-the-things-2",
        "password: string;",
        "PWD=/srv/app",
    ],
)
def test_ordinary_code_is_left_alone(text):
    assert redact(text) == text


def test_what_surrounds_a_secret_stays():
    assert redact(f"a\n{BEGIN}\n{RANDOM}\n{END}\nb c") == "a\n[redacted]\nb c"
    assert redact("DB_PASSWORD=swordfish make test") == "DB_PASSWORD=[redacted] make test"


def test_secret_files():
    assert all(map(is_secret_file, [".env", "a/.ENV.local", "prod.env", "x.pem", "secrets.yaml"]))
    assert not any(map(is_secret_file, ["env.py", "secrets.py", "src/key.ts"]))
