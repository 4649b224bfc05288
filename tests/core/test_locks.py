"""Named locks, against other processes. On PostgreSQL, each of those has a data folder of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.db import DatabaseError, connection

from tests import databases
from voran.core.locks import Busy, exclusive
from voran.core.models import Company

HOLDER = """
import sys
from voran.core.database import open_database
from voran.core.locks import exclusive
open_database()
with exclusive("a", 30):
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def held_elsewhere(folder):
    environment = os.environ | ({"VORAN_HOME": str(folder / "another machine")} if databases.SERVER else {})
    command = [sys.executable, "-c", HOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline()
        yield process


def is_free(name, wait=0):
    try:
        with exclusive(name, wait):
            return True
    except Busy:
        return False


def test_a_lock_holds_only_its_name_and_ends_with_its_process(home, tmp_path):
    with held_elsewhere(tmp_path) as holder:
        assert (is_free("a"), is_free("a", 0.1), is_free("b")) == (False, False, True)
        holder.kill()
        assert is_free("a", 30)


def test_an_error_gives_the_lock_up(home, tmp_path):
    with pytest.raises(KeyError), exclusive("a"):
        raise KeyError
    with held_elsewhere(tmp_path):
        assert not is_free("a")


def test_a_holder_that_connects_anew_goes_on_only_if_it_still_has_the_lock(firm):
    with exclusive("a"):
        connection.close()
        try:
            Company.objects.update(city="Hof")
        except DatabaseError as error:
            lost = "was lost" in str(error)
        else:
            lost = False
    assert (lost, firm.company.city == "Hof") == (bool(databases.SERVER), not databases.SERVER)
    assert is_free("a", 30)
