steps:
  - open: "{{ base_url }}/?query={{ query | urlencode }}"
  - click: { role: button, name: Prettify }
  - read: { role: region, name: Query Editor, into: tidied }
