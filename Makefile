# Each target installs what it lacks. Downloads are kept in ~/.cache/skillwatch-tests, or in
# SKILLWATCH_TEST_CACHE.

MAKEFLAGS += --no-print-directory
NEED := tests/tools/system.sh
NODE_BIN := tests/node_modules/.bin
ON_BOTH_STORES := daemon:: alerts:: channels:: kills:: stored:: metrics:: monitoring::history:: monitoring::warnings:: models::budgets:: suggestions::daemon::one_replica suggestions::daemon::old_ suggestions::daemon::declined fleet::once:: sessions::
BENCH := --ignored --nocapture --test-threads=1

# The tests mostly wait, so more of them than there are cores can run at once.
export RUST_TEST_THREADS ?= 4

.PHONY: demo test interop system lint lint-rust lint-js node-tools deb bench bench-heal bench-import bench-relocate

# A bundled shop is redesigned and healed, then really breaks.
demo:
	@$(NEED) build browser git
	cargo run -- demo

# The tests of what the daemon stores run a second time, on PostgreSQL.
test:
	@$(NEED) build browser git postgres
	cargo test
	SKILLWATCH_TEST_STORE=postgres cargo test --test it -- $(ON_BOTH_STORES)

# Against real outside programs: Gitea, Mailpit, llama.cpp, Kubernetes, Xvfb, providers' SDKs and apps.
interop: node-tools
	@$(NEED) build browser git python desktop deploy
	@tests/tools/outside.sh all >/dev/null
	cargo test --test it interop:: -- --ignored

# As root: the package under systemd, and the image in a pod. Its first run downloads a Debian.
system:
	@$(NEED) build git machines
	cargo test --test it system:: -- --ignored --test-threads=1

lint: lint-rust lint-js

lint-rust:
	@$(NEED) build
	cargo fmt --check
	cargo clippy --all-targets -- --deny warnings

lint-js: node-tools
	$(NODE_BIN)/eslint --config tests/eslint.config.mjs --max-warnings 0 .
	$(NODE_BIN)/tsc --project tests/tsconfig.page.json
	$(NODE_BIN)/tsc --project tests/tsconfig.dashboard.json
	$(NODE_BIN)/tsc --project tests/tsconfig.node.json

node-tools:
	@$(NEED) node
	@tests/tools/node-tools.sh

# A Debian package, in target/.
deb:
	@$(NEED) build
	cargo build --release --locked
	deploy/deb/build.sh target/release/skillwatch target

# Replay speed beside Playwright's, false alarms, a fleet of 10,000 monitors, replicas, and heals side by side.
bench: node-tools
	@$(NEED) build browser git postgres python
	cargo test --release --test it bench::speed -- $(BENCH)
	cargo test --release --test it bench::false_alarms -- $(BENCH)
	cargo test --release --test it bench::fleet -- $(BENCH)
	cargo test --release --test it bench::replicas -- $(BENCH)
	cargo test --release --test it bench::heals -- $(BENCH)

# Healing, on small sites and real apps in two versions, and on large pages.
bench-heal: node-tools
	@$(NEED) build browser git python
	cargo test --release --test it -- bench::heal:: drift:: $(BENCH)
	tests/sites/measure.py target/release/skillwatch tests/sites/tuned
	tests/sites/measure.py target/release/skillwatch tests/sites/held-out --quiet

# Imported Playwright tests beside their originals, on real apps that are healthy and broken.
bench-import: node-tools
	@$(NEED) build browser python
	cargo build --release
	SKILLWATCH_CHROME=$${SKILLWATCH_CHROME:-$$(command -v chromium-headless-shell)} node tests/playwright/compare.mjs target/release/skillwatch

# Relocation, on the labelled elements in DATA=DIR.
bench-relocate:
	@$(NEED) build
	@tests/tools/bench-relocate.sh "$(DATA)"
