#!/usr/bin/env bash
# Optuna Dashboard 0.6 (old) and 0.21 (new), with three finished studies. Open /. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi optuna-dashboard==0.6.4 optuna==2.10.1 bottle==0.12.25 sqlalchemy==1.4.54 numpy==1.23.5 \
    scipy==1.10.1 scikit-learn==1.2.2 'setuptools<80'
else
  app from_pypi optuna-dashboard==0.21.0 optuna==5.1.0
fi

"$DIR/bin/python" -W ignore - <<'PY'
import optuna

optuna.logging.set_verbosity(optuna.logging.WARNING)

def objective(trial):
    depth, width = trial.suggest_int("depth", 1, 20), trial.suggest_int("width", 8, 256)
    return (depth - 7) ** 2 + width / 4

# Every trial's parameters are given, so that both versions hold the same values.
for name, direction, count in [("churn-model", "minimize", 14), ("search-ranking", "maximize", 6), ("price-forecast", "minimize", 4)]:
    study = optuna.create_study(storage="sqlite:///studies.db", study_name=name, direction=direction)
    for n in range(count):
        study.enqueue_trial({"depth": n + 1, "width": 17 + n * 37 % 90})
    study.optimize(objective, n_trials=count)
PY
exec "$DIR/bin/optuna-dashboard" sqlite:///studies.db --host 127.0.0.1 --port "$PORT" --quiet
