steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: List Operations }
  - click: { text: List pets }
  - click: { role: button, name: Try it out! }
  - read: { css: "#pets_listPets .response_body", into: body }
