steps:
  - open: "{{ base_url }}/?query={{ query | urlencode }}"
  - click: { role: button, name: Execute Query (Ctrl-Enter) }
  - read: { role: region, name: Result Window, into: answer }
