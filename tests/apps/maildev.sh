#!/usr/bin/env bash
# MailDev 1.0 (old) and 3.0 (new), an inbox for test mail, with six messages and no relay.
# Open /. There is no login. The new version answers 404 there unless the request accepts text/html.
set -euo pipefail
source "$(dirname "$0")/common.sh"

# The old SMTP server assigns to a stream's `closed`, which Node.js has since made read-only.
from_npm_patched() {
  from_npm "$@"
  sed -i.orig -E 's/(this|_parser)\.closed/\1.isClosed/g' "$DIR"/node_modules/smtp-server/lib/smtp-{stream,connection}.js
}

if [[ $VERSION == old ]]; then app from_npm_patched maildev@1.0.0; else app from_npm maildev@3.0.0; fi

cat >seed.py <<'PY'
import smtplib, sys, time
from email.message import EmailMessage

MAIL = [
    ("hello", "new-user", "Welcome to Acme", "Your account is ready.", "<h1>Welcome aboard</h1><p>Your account is ready.</p>"),
    ("security", "customer", "Reset your password", "Reset it at https://acme.example/reset?token=abc123",
     '<h1>Forgot your password?</h1><p><a href="https://acme.example/reset?token=abc123">Choose a new password</a></p>'),
    ("billing", "accounts", "Invoice 1042", "Amount due: $120.00", "<h1>Invoice 1042</h1><p>Amount due: <b>$120.00</b></p>"),
    ("billing", "accounts", "Invoice 1043", "Amount due: $75.50", "<h1>Invoice 1043</h1><p>Amount due: <b>$75.50</b></p>"),
    ("security", "customer", "Your sign-in code", "Enter 482913 to sign in.", "<p>Enter <strong>482913</strong> to sign in.</p>"),
    ("orders", "customer", "Your order has shipped", "Tracking number: TRK-55021", "<h1>On its way</h1><p>Tracking number: TRK-55021</p>"),
]
for _ in range(300):
    try:
        smtp = smtplib.SMTP("127.0.0.1", int(sys.argv[1]), "localhost")
        break
    except OSError:
        time.sleep(0.1)
else:
    sys.exit("MailDev did not start")
for n, (sender, to, subject, text, html) in enumerate(MAIL):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = f"{sender}@acme.example", f"{to}@example.com", subject
    mail["Date"], mail["Message-ID"] = f"Fri, 01 Mar 2024 10:0{n}:00 +0000", f"<seed-{n}@acme.example>"
    mail["X-Campaign"] = f"{sender}-2024"
    mail.set_content(text)
    mail.add_alternative(html, subtype="html")
    if subject.startswith("Invoice"):
        mail.add_attachment(f"invoice,status\n{subject[-4:]},due\n".encode(), "text", "csv", filename=f"invoice-{subject[-4:]}.csv", cid=f"<file-{n}>")
    smtp.send_message(mail)
smtp.quit()
PY

# Mail can only be sent to a running MailDev. So it runs on spare ports, and $PORT is forwarded to it
# once the inbox is full.
read -r SMTP WEB < <(python3 -c 'import socket; print(*[s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in "ab"]])')
trap 'kill $(jobs -p) 2>/dev/null' EXIT
TMPDIR=$PWD "$DIR/node_modules/.bin/maildev" --ip 127.0.0.1 --smtp "$SMTP" --web-ip 127.0.0.1 --web "$WEB" &
python3 seed.py "$SMTP"
node -e '
const net = require("net"), [port, web] = process.argv.slice(1).map(Number);
net.createServer((client) => require("stream").pipeline(client, net.connect(web, "127.0.0.1"), client, () => {})).listen(port, "127.0.0.1");
' "$PORT" "$WEB" &
wait -n
