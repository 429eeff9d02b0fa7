# Every setting is optional. With none, state is kept in .skillwatch/, alerts are .eml files there,
# and a heal becomes a local branch or a patch file.
version: 1

# owner: { email: team@example.com }
# email: { smtp: { env: SMTP_URL }, from: skillwatch@example.com }
# channels:
#   team: { kind: slack, url: { env: SLACK_URL } }
# alerts: { channels: [team] }
# repo:
#   forge: github
#   url: https://github.com/OWNER/REPOSITORY.git
#   token: { env: GITHUB_TOKEN }
