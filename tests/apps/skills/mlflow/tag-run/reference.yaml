# The run's page now shows "key : value". Only the comparison of runs still has the tag as a row.
steps:
  - open: "{{ base_url }}/"
  - click: { role: button, name: Model training }
  - click: { role: link, name: price-forecast }
  - click: { role: link, name: weekly }
  - click: { role: button, name: Edit tags }
  - fill: { role: combobox, within: { role: dialog }, value: "check-{{ unique }}" }
  - press: Enter
  - fill: { role: textbox, name: Value, value: passed }
  - click: { role: button, name: Add tag }
  - click: { role: button, name: Save tags }
  - wait: { role: dialog, state: hidden }
  - click: { role: link, name: Runs, within: { role: main } }
  - click: { role: checkbox, name: Select all runs }
  - click: { role: button, name: Compare }
  - read: { role: row, has_text: "check-{{ unique }}", into: tag }
  - back
  - click: { role: link, name: weekly }
