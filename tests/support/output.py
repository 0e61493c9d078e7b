"""What a page shows and what a command prints, in the test's own process."""

from io import StringIO

from django.core.management import call_command


def text(client, url):
    response = client.get(url)
    assert response.status_code == 200
    return response.content.decode()


def printed(command, *arguments, **options):
    """The command's standard output."""
    call_command(command, *arguments, **options, stdout=(out := StringIO()))
    return out.getvalue()
