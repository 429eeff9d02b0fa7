#!/usr/bin/env bash
# Buildbot 2.10 (old, AngularJS) and 4.3 (new, React), with one worker and three builders.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi buildbot{,-www,-worker}==2.10.5 sqlalchemy==1.3.24 twisted==22.10.0 autobahn==22.7.1 jinja2==3.0.3 \
    zope.interface==6.4.post2 'setuptools<80'
else
  app from_pypi buildbot{,-www,-worker}==4.3.0 sqlalchemy==2.0.41 twisted==24.11.0 autobahn==24.4.2 'setuptools<80'
fi

# The change, added at start, makes `unit-tests` pass once and `lint` fail once. `deploy` runs only when forced.
cat >master.cfg <<PY
from buildbot.plugins import schedulers, steps, util, worker
from buildbot.util.service import BuildbotService
from twisted.internet import reactor

class Seed(BuildbotService):
    name = "seed"
    def startService(self):
        reactor.callLater(0, self.add_change)
        return super().startService()
    def add_change(self):
        scheduler = self.master.scheduler_manager.namedServices.get("on-push")
        if not (scheduler and scheduler._change_consumer): return reactor.callLater(0.1, self.add_change)
        self.master.data.updates.addChange(
            author="shop-bot", comments="Round the cart total", files=["cart.py"], revision="a1b2c3d4", branch="main")

def builder(name, tag, step, command):
    factory = util.BuildFactory([steps.ShellCommand(name=step, command=command, logEnviron=False)])
    return util.BuilderConfig(name=name, tags=[tag], workernames=["shop-worker"], factory=factory)

BuildmasterConfig = dict(
    title="Shop CI",
    titleURL="http://127.0.0.1:$PORT/",
    buildbotURL="http://127.0.0.1:$PORT/",
    buildbotNetUsageData=None,
    protocols={"null": {}},
    www=dict(port="tcp:$PORT:interface=127.0.0.1", avatar_methods=[]),
    workers=[worker.LocalWorker("shop-worker")],
    services=[Seed()],
    builders=[
        builder("unit-tests", "checks", "pytest", "expr 6 + 6 | sed 's/$/ tests passed/'"),
        builder("lint", "checks", "flake8", "echo 'cart.py:7: unused import'; exit 1"),
        builder("deploy", "release", "upload", "echo uploaded"),
    ],
    schedulers=[
        schedulers.SingleBranchScheduler(name="on-push", branch="main", builderNames=["unit-tests", "lint"]),
        schedulers.ForceScheduler(name="force", builderNames=["deploy"]),
    ],
)
PY

"$DIR/bin/buildbot" create-master --quiet .
# The builders get their ids in the order of a set.
PYTHONHASHSEED=0 exec "$DIR/bin/twistd" --nodaemon --python buildbot.tac
