#!/usr/bin/env bash
# GraphiQL 0.17 (old) and 3.8 (new), before the same tiny API. Open /. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_npm graphiql@0.17.5 graphql@14.7.0 react@16.14.0 react-dom@16.14.0
else
  app from_npm graphiql@3.8.3 graphql@16.10.0 react@18.3.1 react-dom@18.3.1
fi

export NODE_PATH=$DIR/node_modules
cp "$NODE_PATH"/{react/umd/react.production.min.js,react-dom/umd/react-dom.production.min.js,graphiql/graphiql.min.js,graphiql/graphiql.css} .
cat >index.html <<'HTML'
<!doctype html><meta charset="utf-8"><title>Shop API</title><link rel="stylesheet" href="/graphiql.css">
<body style="margin: 0"><div id="root" style="height: 100vh"></div>
<script src="/react.production.min.js"></script><script src="/react-dom.production.min.js"></script><script src="/graphiql.min.js"></script>
<script>
const query = new URLSearchParams(location.search).get('query') ?? undefined;
const fetcher = request => fetch('/graphql', {method: 'POST', body: JSON.stringify(request)}).then(reply => reply.json());
ReactDOM.render(React.createElement(GraphiQL, {fetcher, query}), document.getElementById('root'));
</script>
HTML
cat >server.js <<'JS'
const http = require('http'), fs = require('fs'), path = require('path'), {buildSchema, graphql} = require('graphql');
const schema = buildSchema(`
  "Something that the shop sells." type Product { id: Int, name: String, "In whole euros, tax included." price: Int }
  type Query { "Everything on sale." products: [Product], "One product, by its number." product(id: Int!): Product }`);
const products = [{id: 1, name: 'Trail Mug', price: 12}, {id: 2, name: 'Camp Stove', price: 65}];
const rootValue = {products, product: ({id}) => products.find(it => it.id == id)};
const types = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css'};
http.createServer(async (request, reply) => {
  const send = (status, type, body) => reply.writeHead(status, {'content-type': `${type}; charset=utf-8`}).end(body);
  try {
    const file = path.basename(request.url.split('?')[0]) || 'index.html';
    if (file != 'graphql') return send(200, types[path.extname(file)], fs.readFileSync(file));
    const {query: source, variables: variableValues} = await require('stream/consumers').json(request);
    send(200, 'application/json', JSON.stringify(await graphql({schema, source, rootValue, variableValues})));
  } catch { send(404, 'text/plain', 'not found'); }
}).listen(+process.argv[2], '127.0.0.1');
JS
exec node server.js "$PORT"
