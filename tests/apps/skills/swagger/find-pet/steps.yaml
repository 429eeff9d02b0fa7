steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: List Operations }
  - click: { text: Find a pet }
  - fill: { css: "#pets_getPet input[name=id]", value: "{{ id }}" }
  - click: { role: button, name: Try it out! }
  - read: { css: "#pets_getPet .response_body", into: body }
  - read: { css: "#pets_getPet .response_code", into: status }
