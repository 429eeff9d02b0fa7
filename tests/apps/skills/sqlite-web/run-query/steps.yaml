steps:
  - open: "{{ base_url }}/"
  - fill: { label: Password, value: "{{ password }}" }
  - click: { role: button, name: Login }
  - click: { role: link, name: products }
  - click: { role: link, name: Query }
  - fill: { css: "textarea[name=sql]", value: "SELECT sum(price) FROM products WHERE department = 'Kitchen'" }
  - click: { role: button, name: Execute }
  - read: { css: "#content table tbody td", into: total }
