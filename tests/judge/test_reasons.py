import pytest

from decisis.catalogue.catalogue import Catalogue
from decisis.judge.reasons import difference, taken_up

CATALOGUE = Catalogue()


@pytest.mark.parametrize(
    ("prior", "new", "reason"),
    [
        (
            "Use Sidekiq for processing asynchronous tasks.",
            "Use Solid Queue instead of Sidekiq.",
            "Sidekiq was chosen for background jobs; this uses Solid Queue",
        ),
        *(
            ("Jobs run on Sidekiq.", new, "Sidekiq was chosen for background jobs; this uses Resque")
            for new in ("Migrate the Sidekiq jobs to Resque.", "Sidekiq -> Resque")
        ),
        ("Jobs run on Sidekiq.", "Do not move the Sidekiq jobs to Resque.", ""),
        ("Do not use Redis caching.", "Use Memcached for caching.", ""),
        ("We will stop using VCR.", "Record the calls with VCR.", "VCR was ruled out; this uses it"),
        ("Uploads are scanned by ClamAV.", "Remove ClamAV.", "ClamAV was chosen; this does away with it"),
        ("Tokens last 15 minutes.", "Raise the token's life to 2 hours.", "15 minutes ≠ 2 hours"),
        ("Every page has a skip link.", "Remove the skip link.", "the new one says “Remove the skip link”"),
        ("Support is open 09:00-17:00.", "Support opens at 09:00.", ""),
        ("Run 3 replicas.", "Use port 8080 on one node.", ""),
        ("Use plain JavaScript with the design system.", "Keep the wizard's state in a global store.", ""),
    ],
)
def test_a_reason_can_be_checked_or_there_is_none(prior, new, reason):
    assert difference(CATALOGUE, prior, new) == reason


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Send the receipts through sendgrid.", ["Use SendGrid"]),
        ("Write the mail by hand on our own SMTP server.", ["Our own SMTP server"]),
        ("Remove the last SendGrid key.", []),
        ("Keep Postmark, not our own SMTP server.", []),
        ("We looked at SendGrid but ruled it out.", []),
        ("Use SendGrid; we looked at SES but rejected it.", ["Use SendGrid"]),
        ("Add a server for the previews.", []),
    ],
)
def test_an_option_is_taken_up_only_where_it_is_named_and_wanted(text, options):
    assert taken_up(CATALOGUE, ["Use SendGrid", "Our own SMTP server"], text) == options
