#!/usr/bin/env bash
# Verdaccio 4.4 (old) and 6.1 (new), a package registry, with no uplinks and no Gravatar.
# Open / and log in as admin / drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then app from_npm verdaccio@4.4.4; else app from_npm verdaccio@6.1.6; fi

LOG='log: { type: stdout, format: pretty, level: warn }'; [[ $VERSION == old ]] && LOG='logs: [{ type: stdout, format: pretty, level: warn }]'
cat >config.yaml <<YAML
storage: ./storage
web: { title: Acme Registry, gravatar: false }
auth: { htpasswd: { file: ./htpasswd, max_users: -1 } }
uplinks: {}
packages:
  '@acme/*': { access: \$authenticated, publish: \$authenticated, unpublish: \$authenticated }
  '**': { access: \$all, publish: \$authenticated, unpublish: \$authenticated }
$LOG
YAML
node - <<'JS'
const fs = require("fs"), crypto = require("crypto"), cp = require("child_process");
fs.writeFileSync("htpasswd", "admin:{SHA}" + crypto.createHash("sha1").update("drift-pass-123").digest("base64") + "\n");
const all = { "acme-logger": ["1.0.0", "1.1.0", "2.0.1"], "acme-ui-kit": ["0.3.0", "0.4.2"], "date-helpers": ["3.2.1"], "@acme/billing": ["5.0.0"] };
for (const [name, versions] of Object.entries(all)) {
  const dir = "storage/" + name, when = "2024-03-01T10:00:00.000Z";
  fs.mkdirSync(dir, { recursive: true }); fs.mkdirSync("package", { recursive: true });
  const doc = { name, versions: {}, time: { created: when, modified: when }, users: {}, "dist-tags": { latest: versions.at(-1) }, _uplinks: {}, _distfiles: {}, _attachments: {}, _rev: "1-0", _id: name, readme: `# ${name}\n\nHow to use ${name} at Acme.\n` };
  for (const version of versions) {
    const manifest = { name, version, description: `The ${name} library`, license: "MIT", author: { name: "Platform Team" }, dependencies: name == "acme-ui-kit" ? { "acme-logger": "^2.0.0", "date-helpers": "^3.0.0" } : {} };
    const file = `${name.split("/").pop()}-${version}.tgz`;
    fs.writeFileSync("package/package.json", JSON.stringify(manifest)); cp.execFileSync("tar", ["czf", `${dir}/${file}`, "package"]);
    const shasum = crypto.createHash("sha1").update(fs.readFileSync(`${dir}/${file}`)).digest("hex");
    doc.versions[version] = { ...manifest, _id: `${name}@${version}`, dist: { shasum, tarball: `http://127.0.0.1/${name}/-/${file}` } };
    doc.time[version] = when; doc._attachments[file] = { shasum, version };
  }
  fs.writeFileSync(dir + "/package.json", JSON.stringify(doc));
}
fs.writeFileSync("storage/.verdaccio-db.json", JSON.stringify({ list: Object.keys(all), secret: crypto.randomBytes(16).toString("hex") }));
JS
exec "$DIR/node_modules/.bin/verdaccio" -c "$PWD/config.yaml" -l "127.0.0.1:$PORT"
