"""Dovecot on loopback, with TLS and a Maildir for each login."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from email.message import EmailMessage
from pathlib import Path

from tests.feeds.certificates import write_certificate
from tests.needs import missing

PASSWORD = 'Pässwort "mit" Leerzeichen'
_CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
first_valid_uid = 1
first_valid_gid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = passwd-file
  args = {folder}/passwords
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""
MOST_LOGINS = 100


class Dovecot:
    def __init__(self, folder):
        self.folder, self.certificate = folder, write_certificate(folder)[0]
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
            self.port, self.plain_port = one.getsockname()[1], two.getsockname()[1]
        self.logins = (f"post{n}" for n in range(MOST_LOGINS))

    @contextmanager
    def session(self, login):
        context = ssl.create_default_context(cafile=self.certificate)
        with imaplib.IMAP4_SSL("localhost", self.port, ssl_context=context) as client:
            client.authenticate("PLAIN", lambda _: f"\0{login}\0{PASSWORD}".encode())
            yield client


@contextmanager
def dovecot():
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        missing("Dovecot is not installed (Debian: dovecot-imapd)")
    owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dovecot-")))
        server = Dovecot(folder)
        folder.chmod(0o755)
        (folder / "mail").mkdir()
        os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
        (folder / "passwords").write_text(
            "".join(f"post{n}:{{PLAIN}}{PASSWORD}\n" for n in range(MOST_LOGINS)), "utf-8"
        )
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        (folder / "conf").write_text(_CONFIGURATION.format(**vars(server), **names))
        process = stack.enter_context(subprocess.Popen([program, "-F", "-c", folder / "conf"]))
        stack.callback(process.terminate)
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", server.plain_port)):
                break
            time.sleep(0.05)
        else:
            raise RuntimeError("Dovecot did not start")
        yield server


def mail(subject, text="Guten Tag,\nsiehe Anhang.", **attachments):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "post@vogel.example", "post@lindner.example", subject
    message.set_content(text)
    for name, data in attachments.items():
        message.add_attachment(data, maintype="application", subtype="xml", filename=f"{name}.xml")
    return message.as_bytes()
