#!/usr/bin/env bash
# MLflow's tracking UI 1.12 (old) and 3.19 (new), with two experiments and two registered models.
# Open /. There is no login.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi --no-compile mlflow==1.12.1 protobuf==3.20.3 sqlalchemy==1.3.24 flask==2.0.3 werkzeug==2.0.3 \
    numpy==1.23.5 pandas==1.5.3 'setuptools<80'
else
  app from_pypi --no-compile mlflow==3.19.0
fi

export MLFLOW_DISABLE_TELEMETRY=true DO_NOT_TRACK=true MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
export MLFLOW_MODEL_CATALOG_URI='' MLFLOW_TRACKING_URI=sqlite:///$PWD/mlflow.db PYTHONWARNINGS=ignore

# The new version's assistant would use any coding agent on the PATH, or a local Ollama. Leave it neither.
mkdir -p .mlflow/assistant
echo '{"providers": {"ollama": {"selected": true, "base_url": "http://127.0.0.1:'"$PORT"'/no-model"}}}' >.mlflow/assistant/config.json
export HOME=$PWD PATH=$DIR/bin

python - <<'PY'
import pathlib
from mlflow.tracking import MlflowClient

client = MlflowClient()
card = pathlib.Path("model-card.txt")
for experiment, runs in {
    "churn-model": [("baseline", 3, 0.81), ("deeper-trees", 8, 0.93), ("overfit", 20, 0.74), ("pruned", 5, 0.88)],
    "price-forecast": [("weekly", 4, 0.66), ("daily", 6, 0.71)],
}.items():
    experiment_id = client.create_experiment(experiment, pathlib.Path("artifacts", experiment).absolute().as_uri())
    for name, depth, accuracy in runs:
        run = client.create_run(experiment_id, tags={"mlflow.runName": name, "mlflow.user": "trainer", "team": "growth"}).info
        client.log_param(run.run_id, "max_depth", depth)
        client.log_metric(run.run_id, "accuracy", accuracy)
        for step in range(5):
            client.log_metric(run.run_id, "loss", round(1 - accuracy * step / 4, 3), step=step)
        card.write_text(f"{name}: trained on 12000 rows\n")
        client.log_artifact(run.run_id, str(card))
        client.set_terminated(run.run_id)
    model = {"churn-model": "churn-classifier", "price-forecast": "price-regressor"}[experiment]
    client.create_registered_model(model)
    for _ in range(2):
        client.create_model_version(model, run.artifact_uri, run.run_id)
PY
exec mlflow server --backend-store-uri "$MLFLOW_TRACKING_URI" --default-artifact-root "$PWD/artifacts" \
  --host 127.0.0.1 --port "$PORT" --workers 1
