#!/usr/bin/env bash
# Jupyter Notebook 6.4 (old) and 7.4 (new). Open / and log in with drift-pass-123.
# Whoever logs in can run Python as you, so do not leave it up on a shared machine.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi notebook==6.4.13 'traitlets<5.10' 'jupyter_client<8' 'ipykernel<7' 'setuptools<80'
else
  app from_pypi notebook==7.4.7 'ipykernel<7'
fi

mkdir -p files/reports config/labconfig
echo 'Restock the tents in March.' >files/notes.txt
echo 'quarter,total' | tee files/reports/q1.csv >files/reports/q2.csv
cat >files/totals.ipynb <<'JSON'
{"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
 "cells": [{"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": "orders = [120, 80, 45]"},
  {"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": "print('total', sum(orders))"}]}
JSON
export HOME=$PWD JUPYTER_CONFIG_DIR=$PWD/config JUPYTER_DATA_DIR=$PWD/data JUPYTER_TOKEN=drift-pass-123 PATH=$DIR/bin:$PATH
if [[ $VERSION == old ]]; then
  OPTIONS=(--NotebookApp.terminals_enabled=False)
else
  OPTIONS=(--ServerApp.terminals_enabled=False --LabApp.extension_manager=readonly --LabApp.news_url=None
    --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate)
  echo '{"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": true}}' >config/labconfig/page_config.json
fi
exec jupyter-notebook --no-browser --allow-root --ip 127.0.0.1 --port "$PORT" --port-retries 0 --notebook-dir "$PWD/files" "${OPTIONS[@]}"
