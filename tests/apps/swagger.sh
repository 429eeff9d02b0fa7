#!/usr/bin/env bash
# Swagger UI 2.2 (old, Backbone) and 5 (new, React), before the same tiny API.
# Open /. POST /pets wants the API key drift-key.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_npm swagger-ui@2.2.10
  UI=$DIR/node_modules/swagger-ui/dist
else
  app from_npm swagger-ui-dist@5.29.0
  UI=$DIR/node_modules/swagger-ui-dist
fi

cp -r "$UI" ui
# point the stock page at the local spec and turn off the online validator badge
if [[ $VERSION == old ]]; then sed -i.orig -E 's#url = "http[^"]*swagger.json";#url = "/spec.json";#; s#url: url,#url: url, validatorUrl: null,#' ui/index.html
else sed -i.orig -E 's#url: "http[^"]*",#url: "/spec.json", validatorUrl: null,#' ui/swagger-initializer.js; fi
cat >server.js <<'JS'
const http = require('http'), fs = require('fs'), path = require('path'), port = +process.argv[2];
const pets = [{id: 1, name: 'Rex'}, {id: 2, name: 'Tom'}], ok = {200: {description: 'OK'}}, tags = ['pets'];
const spec = {swagger: '2.0', info: {title: 'Pets', version: '1'}, basePath: '/api', schemes: ['http'],
  consumes: ['application/json'], produces: ['application/json'], securityDefinitions: {key: {type: 'apiKey', in: 'header', name: 'x-api-key'}},
  paths: {'/pets': {get: {tags, operationId: 'listPets', summary: 'List pets', responses: ok},
    post: {tags, operationId: 'addPet', summary: 'Add a pet', security: [{key: []}], responses: ok,
      parameters: [{name: 'body', in: 'body', required: true, schema: {type: 'object', properties: {name: {type: 'string'}}}}]}},
  '/pets/{id}': {get: {tags, operationId: 'getPet', summary: 'Find a pet', responses: ok, parameters: [{name: 'id', in: 'path', required: true, type: 'integer'}]}}}};
const types = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.png': 'image/png', '.gif': 'image/gif'};
http.createServer((q, r) => {
  const p = path.posix.normalize('/' + q.url.split('?')[0]), json = (c, v) => { r.writeHead(c, {'content-type': 'application/json'}); r.end(JSON.stringify(v)); };
  if (p == '/spec.json') return json(200, spec);
  if (p == '/api/pets' && q.method == 'POST') { let b = ''; return q.on('data', d => b += d).on('end', () => {
    if (q.headers['x-api-key'] != 'drift-key') return json(401, {error: 'unauthorized'});
    try { pets.push({id: pets.length + 1, name: JSON.parse(b).name}); json(200, pets.at(-1)); } catch { json(400, {error: 'bad json'}); } }); }
  if (p == '/api/pets') return json(200, pets);
  if (p.startsWith('/api/pets/')) { const x = pets.find(x => x.id == p.slice(10)); return json(x ? 200 : 404, x || {error: 'not found'}); }
  const f = 'ui' + (p == '/' ? '/index.html' : p);
  fs.readFile(f, (e, d) => { if (e) return json(404, {error: 'not found'}); r.writeHead(200, {'content-type': types[path.extname(f)] || 'application/octet-stream'}); r.end(d); });
}).listen(port, '127.0.0.1');
JS
exec node server.js "$PORT"
