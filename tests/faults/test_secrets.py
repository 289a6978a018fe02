"""No part of a secret is printed or written, and nothing else is masked."""

import base64
import textwrap
import zlib
from pathlib import Path

import pytest

from tests.core.commands import check, config

# Made up, and in pieces so that no scanner takes it for a real one.
TOKEN = "".join(("hT4wQ9zK", "c2Vn7RbX", "5mYd1PgJ", "8sLf3AuE", "6xNq0WkZ"))
PHRASE = "purple-monkey-dishwasher-in-production"
ECHO = config(check("a", "cat said.txt; false"))


def everything(repo, ran):
    """All that a run printed, wrote and cached."""
    folders = repo.root / ".validate", Path(repo.env["VALIDATE_CACHE_DIR"])
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    packed = [zlib.decompress(path.read_bytes()) for path in files if path.suffix == ".z"]
    contents = [*packed, *map(Path.read_bytes, files)]
    return repr(ran) + b"\n".join(contents).decode(errors="replace")


def leaked(secret, text, size=6):
    pieces = (secret[start : start + size] for start in range(len(secret) - size + 1))
    return [piece for piece in pieces if piece in text]


def echoed(make_repo, said, **variables):
    repo = make_repo({"validate.yaml": ECHO, "said.txt": said})
    repo.env |= variables
    ran = repo.run()
    assert ran.exit == 1
    return repo.read(".validate/results/a.log"), everything(repo, ran)


def test_what_pytest_and_unittest_leave_of_a_long_secret_is_masked(make_repo):
    tests = """
        import os
        import unittest


        def test_ends():
            assert {"key": os.environ["SHOP_TOKEN"]} == {"key": os.environ["SHOP_TOKEN"][:-1]}


        def test_words():
            assert os.environ["SHOP_PASSPHRASE"] is None


        class TestLogin(unittest.TestCase):
            def test_counted(self):
                self.assertEqual(os.environ["SHOP_TOKEN"] * 3, os.environ["SHOP_TOKEN"] * 3 + "!")
    """
    suite = {"check_id": "pytest", "runner": "python", "class": "tests"}
    repo = make_repo({"validate.yaml": config(suite), "test_login.py": tests})
    repo.env |= {"SHOP_TOKEN": TOKEN, "SHOP_PASSPHRASE": PHRASE}
    ran = repo.run()
    written = everything(repo, ran)
    assert ran.exit == 1 and "chars]" in written and "***...***" in written
    assert leaked(TOKEN, written) == [] and "purple" not in written and "dishw" not in written


@pytest.mark.parametrize(
    "said",
    [
        "\n    ".join(textwrap.wrap(TOKEN, 7)),
        f"Received: {TOKEN[:17]}\x1b[7m{TOKEN[17:19]}\x1b[27m{TOKEN[19:]}",
        f'Expected: "{TOKEN[:7]}…{TOKEN[-7:]}"',
        "." * (65_536 - 20) + TOKEN,
    ],
    ids=["wrapped", "highlighted", "cut", "across two pieces of the log"],
)
def test_a_secret_in_pieces_is_masked(make_repo, said):
    log, written = echoed(make_repo, said, SHOP_TOKEN=TOKEN)
    assert "*****" in log and leaked(TOKEN, written) == []


def test_a_basic_header_is_masked_whatever_the_length_of_the_user(make_repo):
    logins = [f"{user}:{PHRASE}".encode() for user in ("al", "bob", "cleo")]
    headers = [base64.b64encode(login).decode() for login in logins]
    _, written = echoed(make_repo, "\n".join(headers), SHOP_PASSWORD=PHRASE)
    assert [leaked(header[8:-4], written) for header in headers] == [[], [], []]


def test_only_the_password_of_an_address_or_a_connection_string_is_masked(make_repo):
    variables = {
        "SHOP_DSN": "postgres://shop_owner:first%2Fword%2101@orders.internal:5432/warehouse",
        "ORDERS": "Server=orders.internal;User Id=shop_owner;Pwd='second;word02';Pooling=true",
        "LIBPQ": "host=orders.internal password=third-word03 dbname=warehouse",
        "JDBC": "jdbc:mysql://orders.internal/warehouse?password=fourth-word04&ssl=true",
        "JAVA_OPTIONS": "-Xmx1g -Dstore.password=fifth-word05",
        "ACCOUNT": '{"type": "service_account", "client_secret": "sixth-word06"}',
        "REGISTRY_AUTH": base64.b64encode(b"shop_owner:seventh-word07").decode(),
        "ALERT_WEBHOOK_URL": f"https://hooks.internal/services/{TOKEN}",
    }
    said = "\n".join([*variables.values(), "first/word!01 seventh-word07"])
    log, written = echoed(make_repo, said, **variables)
    secret_parts = ["word%2101", "word!01", TOKEN[:8], *(f"word0{n}" for n in range(2, 8))]
    assert [part for part in secret_parts if part in written] == []
    assert log.count("orders.internal") == 4 and log.count("warehouse") == 3
    assert "shop_owner:" in log and "service_account" in log and "hooks.internal/services/" in log


def test_the_usual_names_are_secrets_and_their_look_alikes_are_not(make_repo):
    secret = "ORACLE_PWD SIGNING_KEY_2 SMTP_PASS_PROD PGPASSWORD SSHPASS stripeApiKey HASH_SALT"
    harmless = "OLDPWD KEYBOARD TOKENIZER CACHE_KEY SSH_PUBLIC_KEY TOKEN_FILE AUTH_SERVICE BYPASS"
    names = f"{secret} {harmless}".split()
    variables = {name: f"some-value-{number:02}" for number, name in enumerate(names)}
    log, _ = echoed(make_repo, "\n".join(variables.values()), **variables)
    assert [name for name, value in variables.items() if value in log] == harmless.split()


def test_words_paths_and_ids_that_a_secret_shares_stay(make_repo):
    said = "production... in settings/production_keys.py, on 2031-04-17, at 5f0c2a9be471"
    variables = {
        "SHOP_TOKEN": f"production_keys-2031-04-17-{TOKEN}",
        "SHOP_SECRET": "77d15f0c2a9b03c6e8a4",
        "SHOP_KEY": "said.txt",
    }
    log, written = echoed(make_repo, said, **variables)
    assert said in log and "cat said.txt" in written


def test_a_team_names_more_variables_and_the_guard_lets_it(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", 'echo "$SHOP_LOGIN"'))})
    repo.write({"validate.yaml": config(check("a", 'echo "$SHOP_LOGIN"'), secrets=["SHOP_*"])})
    repo.env["SHOP_LOGIN"] = TOKEN
    ran = repo.run()
    assert ran.exit == 0 and ran.json["notes"] == []
    assert leaked(TOKEN, everything(repo, ran)) == []


def test_a_change_can_neither_unmask_a_secret_nor_mask_a_finding(make_repo):
    failing = check("a", 'echo "$SHOP_LOGIN: the total is wrong"; false')
    repo = make_repo({"validate.yaml": config(failing, secrets=["SHOP_LOGIN"])})
    repo.write({"validate.yaml": config(failing, secrets=["HEAD_*"])})
    repo.env |= {"SHOP_LOGIN": PHRASE, "HEAD_A": "the total is wrong", "HEAD_B": "fix_required"}
    ran = repo.run()
    assert ran.json["verdict"] == "fix_required"
    assert "***: the total is wrong" in ran.findings[0]["citation"]


@pytest.mark.parametrize("name", ["*", f"SHOP_LOGIN={TOKEN}", "A, B"])
def test_what_is_no_name_of_a_variable_is_refused_and_not_repeated(make_repo, name):
    ran = make_repo({"validate.yaml": f"detect: false\nsecrets:\n  - A\n  - '{name}'\n"}).run()
    assert ran.exit == 2 and ran.json["errors"][0].startswith("validate.yaml:4:")
    assert TOKEN not in repr(ran)


def test_a_label_is_masked_only_under_a_name_that_surely_means_a_secret(make_repo):
    labels = {"QUEUE_KEY": "parcel_sent", "SESSION_COOKIE": "shop-visit", "EVENT_KEY": "CART_EMPTY"}
    secrets = {
        "MYSQL_PWD": "MadeUp_2222",
        "PAYMENT_KEY_LIVE": "MadeUp_3333",
        "DEPLOY_KEY": PHRASE,
        "DB_PASS": "green-otter",
        "SHOP_API_KEY": "yellow_heron",
        "SECRET_KEY": "silver.badger",
    }
    variables = labels | secrets
    log, _ = echoed(make_repo, "\n".join(variables.values()), **variables)
    assert [name for name, value in variables.items() if value in log] == list(labels)
