"""Holds the commands that start the server and manage its tokens."""

import click

from decisis.cli.app import Invocation, app, command, example, ledger_option, located
from decisis.cli.output import DONE, warn
from decisis.records.access import ROLES, Role
from decisis.store import receipts
from decisis.text.display import printable


@app.command(
    epilog=example("decisis serve", "decisis serve --host 0.0.0.0 --allow-host decisions.example.com")
)
@click.option(
    "--port", default=8470, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A name that it answers to.")
@click.option("--no-watch", is_flag=True, help="Leave detection and investigation to other processes.")
@click.option(
    "--rate", default=6000, show_default=True, type=click.IntRange(1), help="Requests a minute, by token."
)
@ledger_option
def serve(port: int, host: str, names: tuple[str, ...], no_watch: bool, rate: int, ledger: str | None) -> int:
    """Serve the review page, the API, MCP and a trace receiver."""
    from decisis.web import serving

    def announce(link: str) -> None:
        click.echo(f"Sign in with this link, which works once:\n  {link}\nStop with Ctrl-C.")

    if host not in ("127.0.0.1", "::1", "localhost"):
        warn(
            "Warning: other machines can reach this, and it speaks plain HTTP; put a proxy with TLS in front."
        )
    serving.serve(located(ledger), (host, port), announce, names=names, watch=not no_watch, per_minute=rate)
    return DONE


@app.group(epilog=example("decisis token create ci --role writer"))
def token() -> None:
    """Create, list and revoke the server's tokens."""


@command("token create ci --role writer", group=token)
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(ROLES), help="Writers add; only reviewers rule.")
def create(invocation: Invocation, name: str, role: Role) -> int:
    """Make a token. It is shown once."""
    with receipts.saving("the token, which you must revoke unless you saw it,"):
        secret = invocation.ledger.access.create(name, role)
    if invocation.as_json:
        invocation.print_json({"token": secret, "name": name.strip(), "role": role})
    else:
        click.echo(secret)
        warn("Keep it now: only its hash is stored.")
    return DONE


@command("token list", name="list", group=token)
def list_tokens(invocation: Invocation) -> int:
    """List the tokens' names and roles."""
    tokens = invocation.ledger.access.tokens()
    if invocation.as_json:
        invocation.print_json({"tokens": tokens})
    else:
        lines = (f"{each.created_at:%Y-%m-%d}  {each.role:8}  {each.name}" for each in tokens)
        click.echo(printable("\n".join(lines)) or "There are no tokens.")
    return DONE


@command("token revoke ci", group=token)
@click.argument("name")
def revoke(invocation: Invocation, name: str) -> int:
    """End a token, and the sessions that it opened."""
    with receipts.saving("the token's revocation"):
        invocation.ledger.access.revoke(name)
    if invocation.as_json:
        invocation.print_json({"revoked": name})
    else:
        click.echo(printable(f"Revoked {name}."))
    return DONE
