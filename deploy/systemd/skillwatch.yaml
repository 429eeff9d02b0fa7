state: /var/lib/skillwatch

# A file in /etc/skillwatch/tokens reaches the daemon as token_NAME in this folder.
session_key: { file: /run/credentials/skillwatch.service/token_session_key }

# owner: { email: team@example.com }
# repo:
#   url: https://github.com/acme/checks.git
#   token: { file: /run/credentials/skillwatch.service/token_github }
# email:
#   smtp: { file: /run/credentials/skillwatch.service/token_smtp }
#   from: skillwatch@example.com
