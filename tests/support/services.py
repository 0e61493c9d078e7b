"""Redis and PostgreSQL servers of the tests' own, on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress

import psycopg
import redis

from tests.support.programs import find_program
from tests.support.server import eventually, free_port


class Redis:
    """Saves nothing, so a restart loses every message."""

    def __init__(self):
        self.program, self.port = find_program("redis-server", package="redis-server"), free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([self.program, *options], cwd="/", stdout=subprocess.DEVNULL)
        eventually(self.answers, "Redis to start")

    def answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()

    def crash(self):
        self.process.kill()
        self.process.wait()


def postgres_program(name):
    return find_program(name, package="postgresql", also_in="/usr/lib/postgresql/*/bin")


class Postgres:
    def __init__(self):
        initdb = postgres_program("initdb")
        self.port, self.folder = free_port(), tempfile.mkdtemp(prefix="kueueui-postgres-")
        self.how = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.how |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        options = ["--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([initdb, *options, self.folder], check=True, **self.how)

    def url(self, database="postgres"):
        return f"postgresql://test@127.0.0.1:{self.port}/{database}"

    def start(self):
        options = ["-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        self.process = subprocess.Popen([postgres_program("postgres"), *options], **self.how)
        eventually(self.answers, "PostgreSQL to start")

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def crash(self):
        self.process.send_signal(signal.SIGQUIT)  # an immediate shutdown, with recovery at the next start
        self.process.wait()

    def remove(self):
        self.crash()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
