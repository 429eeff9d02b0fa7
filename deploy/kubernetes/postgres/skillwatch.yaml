database: { env: DATABASE_URL }
listen: 0.0.0.0:7700
dashboard: { token: { env: DASHBOARD_TOKEN } }
# Where an ingress of yours serves the dashboard. Without it, alerts link to a `kubectl port-forward`.
# The network policy says how to let the ingress in.
# public_url: https://watch.example
state: /var/lib/skillwatch/state
secrets_dir: /run/secrets/skillwatch
browser_socket: /run/browser/socket
owner: { email: { env: OWNER_EMAIL } }
repo:
  url: { env: REPO_URL }
  token: { env: REPO_TOKEN }
email:
  smtp: { env: SMTP_URL }
  from: { env: MAIL_FROM }
