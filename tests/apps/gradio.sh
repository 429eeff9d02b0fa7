#!/usr/bin/env bash
# Gradio 3.24 (old) and 5.49 (new), serving the same small tools.
# Open / and log in as admin / drift-pass-123.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ $VERSION == old ]]; then
  app from_pypi gradio==3.24.1 gradio_client==0.0.8 'pydantic<2' 'fastapi<0.100' 'httpx<0.25' 'huggingface_hub<0.20' 'numpy<2' 'setuptools<80'
else
  app from_pypi gradio==5.49.1 'huggingface_hub<1'
fi

cat >tools.py <<'PY'
import socket, sys

# The old version calls home on import, whatever the settings say.
def loopback_only(host, *args, resolve=socket.getaddrinfo, **options):
    if host not in ("127.0.0.1", "localhost"):
        raise socket.gaierror(f"{host} is off limits")
    return resolve(host, *args, **options)
socket.getaddrinfo = loopback_only

# It also takes a port that was lately in use for one that still is.
def reusing(self, address, bind=socket.socket.bind):
    self.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bind(self, address)
socket.socket.bind = reusing

import gradio as gr

RATES = {"Austria": 4, "Canada": 9, "Japan": 12}
STOCK = [["Trail Mug", "Kitchen", 14], ["Camp Stove", "Kitchen", 0], ["Dome Tent", "Shelter", 3], ["Tarp", "Shelter", 8]]

def quote(country, weight, speed, insured):
    price = RATES[country] * weight * (2 if speed == "Express" else 1) + (5 if insured else 0)
    return f"{speed} to {country}: {price:.2f} EUR"

theme = gr.themes.Default(font=["sans-serif"], font_mono=["monospace"])  # The default fonts come from the web.
with gr.Blocks(title="Shop tools", theme=theme, analytics_enabled=False) as tools:
    with gr.Tab("Slug"):
        title, slug = gr.Textbox(label="Title"), gr.Textbox(label="Slug")
        gr.Button("Make slug").click(lambda text: "-".join(text.lower().split()), title, slug)
        gr.Examples(["Summer Sale", "Winter Gear Guide"], title)
    with gr.Tab("Shipping"):
        parcel = [gr.Dropdown(list(RATES), value="Austria", label="Country"), gr.Slider(1, 30, 1, step=1, label="Weight"),
                  gr.Radio(["Standard", "Express"], value="Standard", label="Speed"), gr.Checkbox(label="Insured")]
        gr.Button("Get quote").click(quote, parcel, gr.Textbox(label="Quote"))
    with gr.Tab("Stock"):
        groups = gr.CheckboxGroup(["Kitchen", "Shelter"], label="Departments")
        gr.Button("List stock").click(lambda wanted: [row for row in STOCK if row[1] in wanted], groups,
                                      gr.Dataframe(headers=["Product", "Department", "Units"], interactive=False))
    with gr.Tab("Help"):
        chat, question = gr.Chatbot(label="Help desk"), gr.Textbox(label="Question", placeholder="Ask about an order")
        question.submit(lambda text: [[text, f"Order {text.split()[-1]} has shipped."]], question, chat)
tools.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), auth=("admin", "drift-pass-123"), share=False)
PY
export no_proxy='*' GRADIO_ANALYTICS_ENABLED=False HF_HUB_OFFLINE=1 HF_HUB_DISABLE_TELEMETRY=1 GRADIO_TEMP_DIR=$PWD/temp MPLCONFIGDIR=$DIR/matplotlib
exec "$DIR/bin/python" tools.py "$PORT"
