"""Which edits leave a text's meaning alone."""

import pytest

from decisis.text.rewording import likeness, same_meaning


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The database is never publically reachable.", "The database is never publicly reachable."),
        ("Sesions expire after 30 minutes.", "Sessions expire after 30 minutes."),
        ("Sessions expire after 30 minutes of inactivty.", "Sessions expire after 30 minutes of inactivity."),
        ("We recieve webhooks over HTTPS", "We receive webhooks over HTTPS."),
        ("Use PostgreSLQ for orders.", "Use PostgreSQL for orders."),
        ("Jobs run in a seperate queue.", "Jobs run in the separate queue."),
        ("Logs are kept for for 2 hours.", "Logs are kept for 120 minutes."),
        ("Don't send e-mail from jobs.", "Do not send email from jobs."),
        ("Use `pnpm` for all installs.", "Use pnpm for all installs"),
        ("Back ups run nightly.", "Backups run nightly."),
        ("Audit evnts are kept untill May.", "Audit events are kept until May."),
        (
            "Errors that occured are logged (in the databse).",
            "Errors that occurred are logged (in the database).",
        ),
        ("Never use AWS Lamda.", "Do not use AWS Lambda."),
        ("Logss are kept.", "Logs are kept."),
        ("Deploy teh API adn the worker.", "Deploy the API and the worker."),
        ("Jobs run on Kuberntes.", "Jobs run on Kubernetes."),
        ("Dates are normalised to UTC.", "Dates are normalized to UTC."),
    ],
)
def test_a_slip_is_no_change_of_meaning(old, new):
    assert same_meaning(old, new) and same_meaning(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("30 minutes", "300 minutes"),
        ("30 minutes", "30 months"),
        ("is reachable", "is not reachable"),
        ("is now reachable", "is not reachable"),
        ("encrypted", "unencrypted"),
        ("encrypted", "decrypted"),
        ("synchronous", "asynchronous"),
        ("a minimum", "a maximum"),
        ("internal", "external"),
        ("over HTTP", "over HTTPS"),
        ("on NestJS", "on NextJS"),
        ("on Nuxt", "on Next"),
        ("on Vite", "on Vitest"),
        ("in Redis", "in Redux"),
        ("in MySQL", "in MSSQL"),
        ("on v1", "on v2"),
        ("under option A", "under option"),
        ("cart calls billing", "billing calls cart"),
        ("in 1 2", "in 12 0"),
        ("retried", "retired"),
        ("for employers", "for employees"),
        ("on a replica", "on replicas"),
        ("weekly", "weakly"),
        ("a contract", "a contact"),
        ("tracing", "tracking"),
        ("internal", "interval"),
        ("a conversion", "a conversation"),
        ("for admins", "for admits"),
        ("for sharding", "for sharing"),
        ("relayed", "replayed"),
        ("to unblock", "to unlock"),
        ("sync", "async"),
        ("for an admin", "for admins"),
        ("on npm", "on pnpm"),
        ("named user-profile", "named userProfile"),
        ("x and (y or z)", "(x and y) or z"),
        ("in secure mode", "insecure mode"),
        ("over SNS", "over SSN"),
        ("from Austria", "from Australia"),
        ("x != y", "x = y"),
        ("in *.py", "in .py"),
        ("run with --force", "run with force"),
        ("under /api", "under api"),
        ("allowed ✅", "allowed ❌"),
        ("read and write", "read or write"),
    ],
)
def test_any_other_change_is_one(old, new):
    assert not same_meaning(f"Traffic is {old} here.", f"Traffic is {new} here.")


def test_likeness_is_the_share_of_words_in_common():
    assert likeness("Use pnpm for installs.", "Use yarn for installs.") == 0.75
    assert likeness("Use pnpm for installs.", "Logs are JSON.") == 0
