steps:
  - open: "{{ base_url }}/admin/"
  - fill: { css: "#id_username", value: admin }
  - fill: { css: "#id_password", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { role: link, name: Users }
  - click: { text: "Yes", within: { css: "#changelist-filter > ul", nth: 1 } }
  - read: { css: "#result_list .field-username", all: true, into: staff }
