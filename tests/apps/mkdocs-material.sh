#!/usr/bin/env bash
# Material for MkDocs 4.6 (old) and 9.6 (new), over the same small handbook. Open /.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi mkdocs-material==4.6.3 mkdocs==1.2.4 'jinja2<3.1' 'markdown<3.4' 'pymdown-extensions<9' 'setuptools<80'
else
  app from_pypi mkdocs-material==9.6.21 mkdocs==1.6.1
fi

mkdir docs
cat >mkdocs.yml <<'YAML'
site_name: Acme Handbook
theme: { name: material, font: false }
markdown_extensions: [admonition, { toc: { permalink: true } }]
nav:
  - Home: index.md
  - Guides: [Installing: installing.md, Backups: backups.md]
  - Reference: [Limits: limits.md]
YAML
printf '# Welcome\n\nHow to run the Acme server.\n' >docs/index.md
printf '# Installing\n\n## Requirements\n\nTwo cores.\n\n## First start\n\n```\nacme start --port 8200\n```\n' >docs/installing.md
printf '# Backups\n\n## Schedule\n\nA snapshot is taken nightly.\n\n## Restoring\n\n!!! warning\n    Stop the server before a restore.\n' >docs/backups.md
printf '# Limits\n\n| Plan | Projects |\n| --- | --- |\n| Free | 3 |\n| Team | 50 |\n\n## Quotas\n\nA quota resets monthly.\n' >docs/limits.md
"$DIR/bin/mkdocs" build --quiet
exec "$DIR/bin/python" -m http.server --bind 127.0.0.1 --directory site "$PORT"
