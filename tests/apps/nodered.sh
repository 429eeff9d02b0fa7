#!/usr/bin/env bash
# Node-RED 0.20 (old) and 4.1 (new): 1.0 renamed nearly every id and class in the editor.
# Open /. There is no login, so the exec, function and file nodes are left out.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then app from_npm node-red@0.20.8; else app from_npm node-red@4.1.0; fi

cat >settings.js <<JS
module.exports = {uiHost: '127.0.0.1', uiPort: $PORT, flowFile: 'flows.json', credentialSecret: false,
  nodesExcludes: ['75-exec.js', '90-exec.js', '80-function.js', '10-function.js', '50-file.js', '10-file.js'],
  telemetry: {enabled: false, updateNotification: false}, externalModules: {autoInstall: false, palette: {allowInstall: false}},
  editorTheme: {palette: {editable: false, catalogues: []}, projects: {enabled: false}}};
JS
cat >flows.json <<'JSON'
[{"id":"t1","type":"tab","label":"Orders"},
 {"id":"n1","z":"t1","type":"inject","name":"tick","topic":"","payload":"hello","payloadType":"str","repeat":"","crontab":"","once":false,"x":160,"y":100,"wires":[["n2"]]},
 {"id":"n2","z":"t1","type":"debug","name":"log","active":true,"tosidebar":true,"complete":"payload","x":380,"y":100,"wires":[]}]
JSON
exec node "$DIR/node_modules/node-red/red.js" --userDir "$PWD" --settings "$PWD/settings.js"
