#!/usr/bin/env bash
# Bull Board 0.9 (old) and 9.10 (new), a dashboard of job queues, on a Redis of its own.
# Open /. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

REDIS=$("$(dirname "$0")/../tools/outside.sh" redis-server)

# The new version's page links to Google Fonts.
from_npm_offline() {
  from_npm "$@"
  sed -i.orig '/fonts\.googleapis\.com/d' "$DIR/node_modules/@bull-board/ui/dist/index.ejs"
}

if [[ $VERSION == old ]]; then
  app from_npm bull-board@0.9.0 bull@3.11.0 express@4.21.2
else
  app from_npm_offline @bull-board/express@9.10.1 @bull-board/api@9.10.1 bull@4.16.5 express@5.2.1
fi

cat >server.js <<'JS'
const Queue = require("bull"), express = require("express");
const [version, port] = process.argv.slice(2);
const queues = ["emails", "payments", "reports"].map((name) => new Queue(name, { redis: { path: "redis.sock" } }));
const [emails, payments, reports] = queues;

function board() {
  if (version == "old") {
    const { UI, setQueues } = require("bull-board");
    setQueues(queues);
    return UI;
  }
  const { ExpressAdapter } = require("@bull-board/express"), { BullAdapter } = require("@bull-board/api/bullAdapter");
  const serverAdapter = new ExpressAdapter();
  require("@bull-board/api").createBullBoard({ queues: queues.map((queue) => new BullAdapter(queue)), serverAdapter });
  return serverAdapter.getRouter();
}

async function main() {
  for (let n = 1; n <= 14; n++) await emails.add({ to: `customer-${n}@example.com`, template: n % 2 ? "welcome" : "receipt" });
  for (const order of ["A-1001", "A-1002", "A-1003"]) await payments.add({ order, amount: 120 });
  for (const report of ["daily-sales", "stock-levels"]) await reports.add({ report });
  await reports.add({ report: "year-end" }, { delay: 20 * 86400e3, attempts: 5 });

  // Reports have no worker, so they wait. Two payments fail however often they are retried.
  const errors = { "A-1002": "Card declined", "A-1003": "Gateway timed out" };
  emails.process(async (job) => { await job.progress(100); });
  payments.process(async (job) => { if (errors[job.data.order]) throw new Error(errors[job.data.order]); });
  while ((await emails.getCompletedCount()) < 14 || (await payments.getFailedCount()) < 2) await new Promise((done) => setTimeout(done, 50));
  express().use("/", board()).listen(Number(port), "127.0.0.1");
}
main();
JS

trap 'kill $(jobs -p) 2>/dev/null' EXIT
"$REDIS" --port 0 --unixsocket redis.sock --save '' --loglevel warning &
for _ in {1..100}; do [[ -S redis.sock ]] || sleep 0.1; done
NODE_PATH=$DIR/node_modules node server.js "$VERSION" "$PORT" &
wait -n
